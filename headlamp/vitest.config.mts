import { defineConfig } from 'vitest/config';

const sdk = `${import.meta.dirname}/node_modules/@kinvolk/headlamp-plugin`;

export default defineConfig({
  test: {
    // Loading Headlamp's modules takes seconds, so the unit tests share one copy.
    isolate: false,
    fileParallelism: false,
    projects: [
      {
        // Headlamp hands this module to a plugin at run time. In the SDK it has another path.
        resolve: {
          alias: {
            '@kinvolk/headlamp-plugin/lib/K8s/cluster': `${sdk}/lib/lib/k8s/KubeObject.js`,
          },
        },
        test: {
          name: 'unit',
          include: ['src/**/*.test.ts'],
          environment: 'jsdom',
          setupFiles: 'test/unit-setup.ts',
          server: { deps: { inline: [/headlamp-plugin/] } },
        },
      },
      {
        test: {
          name: 'browser',
          include: ['test/*.test.ts'],
          testTimeout: 180_000,
          hookTimeout: 300_000,
          expect: { poll: { timeout: 60_000, interval: 100 } },
        },
      },
      {
        test: {
          name: 'scale',
          include: ['test/*.bench.ts'],
          expect: { poll: { timeout: 60_000, interval: 1000 } },
        },
      },
    ],
  },
});
