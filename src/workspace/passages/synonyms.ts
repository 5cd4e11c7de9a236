import { stem } from "./terms.ts";

/** People ask in everyday words, and documents are written in formal ones. Only queries use this list. */
const GROUPS = `boss manager supervisor
coworker colleague teammate peer
staff employee worker personnel
people ppl person folks
vacation pto holiday leave
baby parental maternity paternity birth
sick ill illness medical
quit resign resignation
fire dismiss terminate
hire recruit
applicant candidate
job role position
cv resume
salary pay paycheck wage compensation
raise promotion
timesheet timecard
remote telework wfh
buy purchase procure
cost price fee charge
money funds funding budget
reimburse refund expense
vendor supplier contractor
customer client
contract agreement
food meal lunch dinner
hotel lodging accommodation
fly flight airfare
trip travel
car vehicle
taxi cab rideshare
laptop computer equipment
phone mobile cell
app application software
login signin
2fa mfa
allow permit approve authorize
forbid prohibit ban
rule policy guideline
max maximum limit quota cap
min minimum
start begin establish
end finish expire
deadline due
change modify update edit
upgrade update
delete remove erase
fix correct repair
mistake error
problem issue trouble
outage incident downtime
help support assistance
ask request
tell notify inform
pick choose select
check verify confirm
reject decline deny refuse
talk speak presentation
class course training
doc document documentation
info information
article post blog
picture photo image
quick fast`;

let synonyms: Map<string, string[]> | undefined;

export function synonymsOf(term: string): string[] {
  if (!synonyms) {
    synonyms = new Map();
    for (const group of GROUPS.split("\n").map((line) => line.split(" ").map(stem))) {
      for (const one of group) {
        synonyms.set(one, [...(synonyms.get(one) ?? []), ...group.filter((other) => other !== one)]);
      }
    }
  }
  return synonyms.get(term) ?? [];
}
