import { noInput } from "../../core/validate.ts";
import { createdKey, createKeyInput, keyIdInput, keyList, keyView } from "../../features/keys/schemas.ts";
import { type Route, route } from "./route.ts";

export const keyRoutes: Route[] = [
  route("POST /keys", "createKey", "Make a key, which is shown this once", createKeyInput, createdKey),
  route("GET /keys", "listKeys", "List the team's keys", noInput, keyList),
  route("DELETE /keys/:id", "revokeKey", "Revoke a key, at once", keyIdInput, keyView),
];
