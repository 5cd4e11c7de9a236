import * as tables from "../../runtime/tables/restrictions.ts";
import type { Feature } from "../feature.ts";
import { accessOperations } from "./operations.ts";

export const folderAccess = { operations: accessOperations, tables } satisfies Feature;
