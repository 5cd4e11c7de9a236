ALTER TABLE `actions` ADD `recall` text;--> statement-breakpoint
ALTER TABLE `actions` ADD `awaits_retry` integer DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE `categories` ADD `reversible_record` text;--> statement-breakpoint
ALTER TABLE `categories` ADD `floor_set_by` text;