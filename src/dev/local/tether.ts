import { ChildProcess, spawn } from "node:child_process";
import { subscribe } from "node:diagnostics_channel";
import path from "node:path";

let isWatching = false;

/**
 * Makes each workerd that this process starts end with it. After a SIGKILL, workerd would otherwise
 * work on, and share its state with the next start. Windows ends such children by itself.
 */
export function tetherRuntimes(): void {
  if (isWatching || process.platform === "win32") return;
  isWatching = true;
  // Miniflare does not reveal its child, but Node announces every one.
  subscribe("child_process", (message) => {
    const child: unknown = Reflect.get(Object(message), "process");
    if (child instanceof ChildProcess) child.once("spawn", () => tether(child));
  });
}

function tether(child: ChildProcess): void {
  if (path.basename(child.spawnfile) !== "workerd") return;
  // `read` returns when the pipe closes, which it does however this process ends.
  const guard = spawn("/bin/sh", ["-c", 'read _; kill -KILL "$0"', String(child.pid)], {
    stdio: ["pipe", "ignore", "ignore"],
  });
  guard.on("error", (error) => process.emitWarning(`workerd may outlive this process: ${error.message}`));
  child.once("exit", () => guard.kill("SIGKILL"));
}
