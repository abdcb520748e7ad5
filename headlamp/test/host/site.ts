import { build, Plugin } from 'esbuild';
import { execFileSync } from 'node:child_process';
import { cp, mkdir, readFile, rm } from 'node:fs/promises';
import path from 'node:path';

export const repository = path.resolve(import.meta.dirname, '../../..');

/** Headlamp is built with Vite, whose import suffixes esbuild does not know. */
const viteSuffixes: Plugin = {
  name: 'vite-suffixes',
  setup(bundler) {
    bundler.onResolve({ filter: /\.svg\?react$/ }, file => ({ path: file.path, namespace: 'svg' }));
    bundler.onLoad({ filter: /./, namespace: 'svg' }, () => ({
      contents: 'export default () => null',
    }));
    bundler.onLoad({ filter: /i18n\/config\.js$/ }, async file => ({
      contents: (await readFile(file.path, 'utf8')).replace('?import=default', ''),
    }));
  },
};

/** Makes a folder of Headlamp's frontend, with the plugin installed from `make headlamp`'s package. */
export async function buildSite(): Promise<string> {
  const site = path.join(repository, 'headlamp/build/site');
  await rm(site, { recursive: true, force: true });
  await mkdir(path.join(site, 'plugins'), { recursive: true });
  execFileSync('tar', [
    '-xzf',
    path.join(repository, 'dist/sluice-headlamp.tar.gz'),
    '-C',
    path.join(site, 'plugins'),
  ]);
  await cp(path.join(import.meta.dirname, 'index.html'), path.join(site, 'index.html'));
  await build({
    entryPoints: [path.join(import.meta.dirname, 'host.tsx')],
    outdir: site,
    bundle: true,
    minify: true,
    format: 'esm',
    jsx: 'automatic',
    // The SDK's tsconfig maps its modules to their type declarations.
    tsconfigRaw: {},
    plugins: [viteSuffixes],
    logLevel: 'error',
    loader: { '.svg': 'dataurl', '.woff2': 'dataurl', '.ttf': 'dataurl' },
    alias: { path: 'path-browserify' },
    define: {
      'import.meta.env': '{}',
      global: 'globalThis',
      'process.env.NODE_ENV': '"production"',
    },
  });
  return site;
}
