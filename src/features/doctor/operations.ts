import { noInput } from "../../core/validate.ts";
import { operation } from "../../runtime/operation.ts";
import { examine } from "./examine.ts";

export const doctorOperations = { doctor: operation("admin", noInput, examine) };
