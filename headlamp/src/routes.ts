/**
 * Route names, which Headlamp also shows in the browser's tab.
 * The prefix keeps them apart from those of Headlamp's Kueue plugin.
 */
export const routes = {
  waiting: 'Sluice Waiting Workloads',
  job: 'Sluice Job',
  overrides: 'Sluice Overrides',
  checks: 'Sluice Admission Checks',
  check: 'Sluice Admission Check',
  policies: 'Sluice Gate Policies',
  policy: 'Sluice Gate Policy',
  providers: 'Sluice Gate Providers',
  provider: 'Sluice Gate Provider',
} as const;
