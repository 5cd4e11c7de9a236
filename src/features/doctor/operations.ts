import { endpoint } from "../../runtime/operation.ts";
import { examine } from "./examine.ts";
import { doctorView } from "./schemas.ts";

export const doctorOperations = {
  doctor: endpoint("GET /doctor", "Check the settings and each service that Oski needs", {
    access: "admin",
    output: doctorView,
    run: examine,
  }),
};
