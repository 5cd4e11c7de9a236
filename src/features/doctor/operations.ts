import { operation } from "../../runtime/operation.ts";
import { noInput } from "../settings/schemas.ts";
import { examine } from "./examine.ts";

export const doctorOperations = { doctor: operation("admin", noInput, examine) };
