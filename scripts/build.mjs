// Installs what is missing, then builds the addon and the bundles into dist/. `--js` builds the bundles only.
import { createHash } from 'node:crypto'
import fs from 'node:fs'
import path from 'node:path'
import { compileAddon, placeBinaries, root, run } from './run.mjs'

const dist = path.join(root, 'dist')

/** @param {string} file @returns {number} */
const modified = (file) => fs.statSync(path.join(root, file), { throwIfNoEntry: false })?.mtimeMs ?? 0

function install() {
  if (modified('node_modules/.package-lock.json') >= modified('package-lock.json')) return
  run('npm', ['ci', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund'], { stdio: ['ignore', 2, 2] })
}

/** @type {import('esbuild').Plugin} */
const withoutValidator = {
  name: 'without-validator',
  setup: (build) =>
    build.onResolve({ filter: /ajv-provider/ }, () => ({ path: path.join(root, 'js/mcp/no-validator.ts') })),
}

/**
 * The SDK builds every schema of the protocol as it loads. Marked as pure, those that nothing uses are left out.
 * @type {import('esbuild').Plugin}
 */
const withoutUnusedSchemas = {
  name: 'without-unused-schemas',
  setup: (build) =>
    build.onLoad({ filter: /sdk.dist.esm.types\.js$/ }, (file) => ({
      contents: fs
        .readFileSync(file.path, 'utf8')
        .replace(/^((?:export )?const \w+Schema = )(.*?);$(?=\n[a-z/])/gms, '$1/* @__PURE__ */ (() => $2)();'),
    })),
}

async function bundle() {
  const { build } = await import('esbuild')
  /** @type {import('esbuild').BuildOptions} */
  const common = {
    absWorkingDir: root,
    outdir: dist,
    bundle: true,
    platform: 'node',
    target: 'node20',
    format: 'cjs',
    external: ['typescript'],
    plugins: [withoutValidator, withoutUnusedSchemas],
    logLevel: 'warning',
  }
  const entryPoints = {
    api: 'js/api.ts',
    extras: 'js/extras.ts',
    reap: 'js/reap.ts',
    'parser-helper': 'js/parser-helper.ts',
    'test-driver': 'js/testing/driver.ts',
    'test-preload': 'js/testing/preload.ts',
    'test-reporter': 'js/testing/reporter.ts',
    'test-watchdog': 'js/testing/watchdog.ts',
    'plugin-host': 'js/plugins/host.ts',
    'import-probe': 'js/import-symbol/probe.ts',
    'import-hooks': 'js/import-symbol/hooks.ts',
  }
  await build({ ...common, entryPoints })
  // Every start of a server reads this one.
  await build({ ...common, entryPoints: { main: 'js/main.ts' }, minify: true })
  const digest = createHash('sha256')
    .update(fs.readFileSync(path.join(dist, 'main.js')))
    .digest('hex')
  await build({
    ...common,
    entryPoints: { cli: 'js/loader.ts' },
    define: { BUNDLE_DIGEST: `"${digest.slice(0, 16)}"` },
  })
}

install()
fs.mkdirSync(dist, { recursive: true })
if (!process.argv.includes('--js')) placeBinaries(compileAddon(['build', '--release']), dist)
await bundle()
