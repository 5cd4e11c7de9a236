CREATE TABLE `folder_restrictions` (
	`key` text PRIMARY KEY NOT NULL,
	`folder` text NOT NULL,
	`users` text NOT NULL,
	`groups` text NOT NULL,
	`channels` text NOT NULL,
	`names` text NOT NULL
);
--> statement-breakpoint
ALTER TABLE `actions` ADD `folders_read` text;--> statement-breakpoint
ALTER TABLE `tasks` ADD `went_private` integer DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE `tasks` ADD `folders_read` text;