// The 128 MB of memory belong to the isolate, which the objects of several teams share. So one team at a
// time does heavy work, within that team's own limits. Objects must not wait on each other's promises or
// timers, and one that is reset runs no `finally`. So the line holds only numbers, each ticket watches it
// on a timer of its own, and a ticket whose timer has stopped is taken out by those behind it.

const TICK_MS = 25;
/** In ticks, since the clock stands still while code computes and then jumps. About two seconds. */
const DEAD_AFTER_TICKS = 80;
/** About a minute. A stalled upload must not hold up other teams for as long as its sender likes. */
const PATIENCE_TICKS = 2400;

interface Ticket {
  team: symbol;
  ticks: number;
  /** Its `ticks` when its work began. */
  beganAt?: number;
}

/** Oldest first. */
const line = new Set<Ticket>();
/** A new start of an object has new storage, and so shares no turn with the one that was reset. */
const teams = new WeakMap<object, symbol>();

const isWorking = ({ beganAt }: Ticket): boolean => beganAt !== undefined;
const hasOverstayed = ({ ticks, beganAt = ticks }: Ticket): boolean => ticks - beganAt > PATIENCE_TICKS;

function mayBegin(ticket: Ticket, mayBeNested: boolean): boolean {
  const all = [...line];
  const isInTheWay = (other: Ticket): boolean => other.team !== ticket.team && !hasOverstayed(other);
  if (all.some((other) => isWorking(other) && isInTheWay(other))) return false;
  if (mayBeNested && all.some((other) => isWorking(other) && other.team === ticket.team)) return true;
  return !all.slice(0, all.indexOf(ticket)).some(isInTheWay);
}

/** Makes a function that, called once a tick, removes the tickets that have stopped ticking. */
function watchLine(watcher: Ticket): () => void {
  const seen = new WeakMap<Ticket, { ticks: number; at: number }>();
  return () => {
    for (const other of line) {
      const last = seen.get(other);
      if (last?.ticks !== other.ticks) seen.set(other, { ticks: other.ticks, at: watcher.ticks });
      else if (watcher.ticks - last.at > DEAD_AFTER_TICKS) line.delete(other);
    }
  };
}

/**
 * Runs work that holds tens of megabytes, once no other team does. `storage` says whose it is. Work that
 * other heavy work may be waiting for sets `mayBeNested`, and joins its team's turn ahead of the line.
 */
export async function inHeavyTurn<Result>(
  storage: object,
  work: () => Promise<Result>,
  { mayBeNested = false } = {},
): Promise<Result> {
  const ticket: Ticket = { team: teams.get(storage) ?? Symbol(), ticks: 0 };
  teams.set(storage, ticket.team);
  line.add(ticket);
  let onTick = (): void => {};
  const timer = setInterval(() => {
    ticket.ticks++;
    // In case it was taken for dead.
    line.add(ticket);
    onTick();
  }, TICK_MS);
  try {
    const removeDead = watchLine(ticket);
    while (!mayBegin(ticket, mayBeNested)) {
      await new Promise<void>((resolve) => {
        onTick = resolve;
      });
      removeDead();
    }
    ticket.beganAt = ticket.ticks;
    return await work();
  } finally {
    clearInterval(timer);
    line.delete(ticket);
  }
}
