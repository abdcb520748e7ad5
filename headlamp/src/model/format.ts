const seconds: Record<string, number> = {
  ns: 1e-9,
  us: 1e-6,
  ms: 1e-3,
  s: 1,
  m: 60,
  h: 3600,
  d: 86_400,
  w: 604_800,
  y: 31_536_000,
};
const binaryUnits = ['', 'Ki', 'Mi', 'Gi', 'Ti', 'Pi', 'Ei'];
const decimalUnits = ['m', '', 'k', 'M', 'G', 'T', 'P', 'E'];

/** Seconds in a duration that the API server has accepted, such as 90s or 1h30m. */
export function parseDuration(duration: string): number {
  const parts = [...duration.matchAll(/([\d.]+)([num]s|[smhdwy])/g)];
  return parts.reduce((sum, [, amount, unit]) => sum + Number(amount) * seconds[unit], 0);
}

/** A limit such as 85, 500m or 64Gi. */
export function parseQuantity(quantity: string | number): number {
  const [, digits, unit] = /^(.*?)([KMGTPE]i|[mkMGTPE])?$/.exec(String(quantity)) ?? [];
  if (!unit) {
    return Number(digits);
  }
  const binary = binaryUnits.indexOf(unit);
  const factor = binary > 0 ? 1024 ** binary : 1000 ** (decimalUnits.indexOf(unit) - 1);
  return Number(digits) * factor;
}

/** The pattern is that of Limit, in api/v1alpha1/scalars.go. */
export function isPositiveLimit(typed: string): boolean {
  return /^\d{1,18}(\.\d{1,9})?([KMGTPE]i|[mkMGTPE])?$/.test(typed) && parseQuantity(typed) > 0;
}

/** Seven digits, as in Sluice's messages, so that 84.9999 is not shown as its bound of 85. */
export function formatNumber(value: number, binary = false): string {
  const power = binary && value >= 1024 ? Math.min(6, Math.floor(Math.log2(value) / 10)) : 0;
  const scaled = value / 1024 ** power;
  return (Number.isInteger(scaled) ? scaled : Number(scaled.toPrecision(7))) + binaryUnits[power];
}

/** Resource-hours, to a hundredth. */
export function formatHours(hours: number, resource: string): string {
  const inBytes = /^(memory|ephemeral-storage|hugepages-.*)$/.test(resource);
  return inBytes ? `${+(hours / 2 ** 30).toFixed(2)}Gi` : String(+hours.toFixed(2));
}

/** A length of time in its two largest units: 45s, 3m 20s, 2d 4h. */
export function formatSpan(milliseconds: number): string {
  const total = Math.max(0, Math.floor(milliseconds / 1000));
  const amounts = [
    Math.floor(total / seconds.d),
    Math.floor(total / seconds.h) % 24,
    Math.floor(total / seconds.m) % 60,
    total % 60,
  ];
  const first = amounts.findIndex(Boolean);
  const parts = amounts.map((amount, i) => (amount && i <= first + 1 ? amount + 'dhms'[i] : ''));
  return parts.filter(Boolean).join(' ') || '0s';
}

/** The steps of HumanDuration in k8s.io/apimachinery: below so many seconds, these units. */
const ageUnits: [below: number, large: string, small?: string][] = [
  [2 * seconds.m, 's'],
  [10 * seconds.m, 'm', 's'],
  [3 * seconds.h, 'm'],
  [8 * seconds.h, 'h', 'm'],
  [2 * seconds.d, 'h'],
  [8 * seconds.d, 'd', 'h'],
  [2 * seconds.y, 'd'],
  [8 * seconds.y, 'y', 'd'],
];

/** A length of time as kubectl and the sluice command print it: 90s, 3m20s, 170m, 2d4h. */
export function formatAge(milliseconds: number): string {
  const total = Math.max(0, Math.floor(milliseconds / 1000));
  const [, large, small] = ageUnits.find(([below]) => total < below) ?? [Infinity, 'y'];
  const rest = small ? Math.floor((total % seconds[large]) / seconds[small]) : 0;
  return `${Math.floor(total / seconds[large])}${large}${rest ? `${rest}${small}` : ''}`;
}

/** A time as the sluice command prints it: 2027-01-05T18:00:00Z. */
export function formatStamp(time: number): string {
  return new Date(time).toISOString().replace(/\.\d+Z$/, 'Z');
}

export function formatDelay({ initial, max }: { initial: string; max: string }): string {
  return parseDuration(initial) === parseDuration(max) ? initial : `${initial} – ${max}`;
}

export function formatParameters(parameters: { kind: string; name: string } | undefined): string {
  return parameters ? `${parameters.kind}/${parameters.name}` : '';
}
