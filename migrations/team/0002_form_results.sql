CREATE TABLE `form_results` (
	`key` text PRIMARY KEY NOT NULL,
	`at` integer NOT NULL,
	`sealed_result` text NOT NULL
);
