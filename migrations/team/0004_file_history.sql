CREATE TABLE `file_versions` (
	`id` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`path` text,
	`object_key` text NOT NULL,
	`is_stored` integer NOT NULL,
	`size` integer NOT NULL,
	`md5` text NOT NULL,
	`cause` text NOT NULL,
	`by` text NOT NULL,
	`kept_at` integer NOT NULL,
	`expires_at` integer NOT NULL
);
--> statement-breakpoint
CREATE INDEX `file_versions_by_path` ON `file_versions` (`path`);--> statement-breakpoint
CREATE TABLE `sync_records` (
	`path` text PRIMARY KEY NOT NULL,
	`source` text NOT NULL,
	`md5` text NOT NULL
);
