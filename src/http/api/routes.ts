import { z } from "zod";
import * as tasks from "../../agent/schemas.ts";
import { noInput, numberInput } from "../../core/validate.ts";
import * as team from "../../features/settings/schemas.ts";
import * as actions from "../../gate/schemas.ts";
import * as files from "../../workspace/schemas.ts";
import { doctorRoutes } from "./doctor.ts";
import { extensionRoutes } from "./extensions.ts";
import { fileHistoryRoutes } from "./file-history.ts";
import { keyRoutes } from "./keys.ts";
import { type Route, route } from "./route.ts";

const { actionView, actionIdInput } = actions;

const wait = { query: { wait: "timeoutSeconds" } };
const paused = z.object({ paused: z.boolean() });

// biome-ignore format: one line a route reads as a table
export const ROUTES: Route[] = [
  route("POST /tasks", "createTask", "Queue a task", tasks.createTaskInput, tasks.taskView, { status: 202 }),
  route("GET /tasks/:id", "getTask", "Get a task, or wait until it ends or begins to wait", tasks.getTaskInput, tasks.taskView, wait),
  route("POST /tasks/:id/cancel", "cancelTask", "End a task", tasks.taskIdInput, tasks.taskView),
  route("GET /status", "status", "The queue, the budget, recent actions and trust", noInput, team.statusView),

  route("POST /actions", "submitAction", "Put an action before the gate", actions.submitInput, actionView),
  route("GET /actions", "listActions", "List actions, oldest first", actions.listActionsInput, actions.actionList, { query: { state: "state", role: "role", after: "after", limit: "limit" } }),
  route("GET /actions/:actionId", "getAction", "Get an action, or wait until it is decided", actions.getActionInput, actionView, wait),
  route("POST /actions/:actionId/decision", "decideAction", "Approve or reject", actions.decisionInput, actionView),
  route("POST /actions/:actionId/edit", "editAction", "Make a new version of a pending action", actions.editInput, actionView),
  route("POST /actions/:actionId/cancel", "cancelAction", "Take back a pending action", actionIdInput, actionView),
  route("POST /actions/:actionId/outcome", "recordOutcome", "Report how it went", actions.outcomeInput, actions.outcomeView),
  route("POST /actions/:actionId/recover", "recoverAction", "Get a plan after a failure", actions.recoverInput, actions.recoveryPlan),
  route("POST /actions/:actionId/wrong", "markWrong", "Mark an action wrong", actionIdInput, actionView),
  route("POST /actions/:actionId/undo", "undoAction", "Undo a write", actionIdInput, actionView),
  route("POST /routing", "route", "Choose a role for some work", actions.routingInput, actions.routingView),

  route("GET /trust", "listTrust", "Trust by category", noInput, z.object({ trust: z.array(team.trustView) })),
  route("POST /trust/grant", "grant", "Let a category run unattended", team.categoryInput, team.trustView),
  route("POST /trust/revoke", "revoke", "Take a grant back", team.categoryInput, team.trustView),
  route("POST /trust/floor", "setFloor", "Set a category's lowest level", team.floorInput, team.trustView),
  route("POST /pause", "pause", "Let nothing run unattended", noInput, paused),
  route("POST /resume", "resume", "End a pause", noInput, paused),

  route("GET /files", "listFiles", "List uploaded files", files.listFilesInput, files.fileList, { query: { after: "after" } }),
  route("GET /search", "search", "Search the files inside the roots", files.searchInput, files.searchView, { query: { q: "query", glob: "glob", max: "maxResults" } }),
  route("POST /search/reindex", "reindex", "Rebuild the search index from R2", noInput, z.object({ started: z.boolean() })),

  route("GET /rules", "listRules", "The learned rules", noInput, z.object({ rules: z.array(team.ruleView) })),
  route("DELETE /rules/:number", "forgetRule", "Forget a rule", numberInput, team.ruleView),
  route("POST /rules/:number/restore", "restoreRule", "Bring back a forgotten rule", numberInput, team.ruleView),
  route("GET /schedules", "listSchedules", "The schedules", noInput, z.object({ schedules: z.array(team.scheduleView) })),
  route("DELETE /schedules/:number", "unschedule", "Remove a schedule", numberInput, numberInput),
  route("POST /schedules/:number/restore", "restoreSchedule", "Bring back a removed schedule", numberInput, team.scheduleView),
  route("GET /settings", "getSettings", "The team's own settings, as they apply", noInput, team.preferences),
  route("PATCH /settings", "changeSettings", "Change the team's own settings", team.preferencesChange, team.preferences),
  route("GET /audit/verify", "verifyAudit", "Check the audit log's hash chain", noInput, team.auditCheck),
  ...doctorRoutes,
  ...extensionRoutes,
  ...fileHistoryRoutes,
  ...keyRoutes,
];
