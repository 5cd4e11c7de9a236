import { noInput } from "../../core/validate.ts";
import { doctorView } from "../../features/doctor/schemas.ts";
import { type Route, route } from "./route.ts";

export const doctorRoutes: Route[] = [
  route("GET /doctor", "doctor", "Check the settings and each service that Oski needs", noInput, doctorView),
];
