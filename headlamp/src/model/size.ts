// A job's size, as its pass records it. Sluice works out the same sums, and compares the two.

type Amounts = Record<string, string | number>;

interface Resources {
  requests?: Amounts;
  limits?: Amounts;
}

interface Container {
  restartPolicy?: string;
  resources?: Resources;
}

export interface PodSpec {
  containers?: Container[];
  initContainers?: Container[];
  resources?: Resources;
  overhead?: Amounts;
}

export interface JobSize {
  pods: number;
  requests: Record<string, string>;
  maxRunSeconds?: number;
}

/** Whole numbers of thousandths add up exactly. */
type Thousandths = Record<string, number>;

const mostThousandths = 1e17;
const mebi = 2 ** 20;

function thousandthsOf(amount: string | number): number {
  const [, digits, suffix] = /^([-+]?[\d.]+(?:[eE][-+]?\d+)?)(.*)$/.exec(String(amount)) ?? [];
  const binary = ['Ki', 'Mi', 'Gi', 'Ti', 'Pi', 'Ei'].indexOf(suffix) + 1;
  const decimal = ['n', 'u', 'm', '', 'k', 'M', 'G', 'T', 'P', 'E'].indexOf(suffix) - 2;
  const factor = binary > 0 ? 1000 * 1024 ** binary : 1000 ** decimal;
  return Math.max(0, Math.ceil(Number((Number(digits) * factor).toPrecision(15))) || 0);
}

function parsed(amounts: Amounts = {}): Thousandths {
  return Object.fromEntries(Object.entries(amounts).map(([name, it]) => [name, thousandthsOf(it)]));
}

function combined(how: (a: number, b: number) => number, lists: Thousandths[]): Thousandths {
  const all: Thousandths = {};
  for (const [name, amount] of lists.flatMap(list => Object.entries(list))) {
    all[name] = how(all[name] ?? 0, amount);
  }
  return all;
}

const sum = (...lists: Thousandths[]): Thousandths => combined((a, b) => a + b, lists);
const most = (...lists: Thousandths[]): Thousandths => combined(Math.max, lists);

/** A limit stands in for a missing request. */
function requestsOf({ resources }: Container): Thousandths {
  return parsed({ ...resources?.limits, ...resources?.requests });
}

/** A sidecar runs beside all that start after it. Any other init container ends before they do. */
function containersRequests({ containers = [], initContainers = [] }: PodSpec): Thousandths {
  let sidecars: Thousandths = {};
  let starting: Thousandths = {};
  for (const container of initContainers) {
    const meanwhile = sum(sidecars, requestsOf(container));
    starting = most(starting, meanwhile);
    if (container.restartPolicy === 'Always') {
      sidecars = meanwhile;
    }
  }
  return most(starting, sum(sidecars, ...containers.map(requestsOf)));
}

function podRequests(pod: PodSpec): Thousandths {
  const { limits, requests } = pod.resources ?? {};
  const own = { ...parsed(limits), ...containersRequests(pod), ...parsed(requests) };
  return sum(own, parsed(pod.overhead));
}

function written(thousandths: number): string {
  const units = thousandths / 1000;
  if (units % mebi === 0) {
    return `${units / mebi}Mi`;
  }
  return Number.isInteger(units) ? `${units}` : `${thousandths}m`;
}

export function sizeOf(
  podSets: { count?: number; template?: { spec?: PodSpec } }[],
  maxRunSeconds?: number
): JobSize {
  let pods = 0;
  const totals: Thousandths = {};
  for (const { count = 1, template } of podSets) {
    pods += count;
    for (const [name, each] of Object.entries(podRequests(template?.spec ?? {}))) {
      totals[name] = (totals[name] ?? 0) + each * count;
    }
  }
  const requests = Object.entries(totals)
    .filter(([, total]) => total > 0)
    .map(([name, total]) => [name, written(Math.min(total, mostThousandths))]);
  return { pods, requests: Object.fromEntries(requests), maxRunSeconds };
}

/** Whether a job is no larger than its pass allows. */
export function fitsIn(size: JobSize, allowed: JobSize): boolean {
  const limits = parsed(allowed.requests);
  const asked = Object.entries(parsed(size.requests));
  const runs = size.maxRunSeconds || Infinity;
  return (
    size.pods <= allowed.pods &&
    runs <= (allowed.maxRunSeconds || Infinity) &&
    asked.every(([name, amount]) => amount <= (limits[name] ?? 0))
  );
}
