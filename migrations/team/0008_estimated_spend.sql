ALTER TABLE `model_calls` ADD `estimated_nanos` integer DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE `spend` ADD `estimated_nanos` integer DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE `tasks` ADD `estimated_nanos` integer DEFAULT 0 NOT NULL;