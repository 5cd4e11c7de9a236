/** @jsxRuntime automatic @jsxImportSource hono/jsx */
import type { FC } from "hono/jsx";
import { formatUsd } from "../model/prices.ts";
import { formatEstimate, type Spend } from "../model/spend-view.ts";
import { Stat } from "./parts.tsx";

/** The confirmed amount is the headline, and any estimate is in the small print. */
export const SpendStat: FC<{ name: string; spend: Spend; capUsd?: number }> = ({ name, spend, capUsd }) => (
  <Stat name={name} value={formatUsd(spend.confirmedUsd)}>
    {[formatEstimate(spend), capUsd !== undefined && `of the ${formatUsd(capUsd)} cap`]
      .filter(Boolean)
      .join(" ")}
  </Stat>
);
