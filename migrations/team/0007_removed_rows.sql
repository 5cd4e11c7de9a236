CREATE TABLE `removed_rows` (
	`kind` text NOT NULL,
	`number` integer NOT NULL,
	`row` text NOT NULL,
	`at` integer NOT NULL,
	PRIMARY KEY(`kind`, `number`)
);
