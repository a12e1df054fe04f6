// The licences of what is compiled or bundled in, which must travel with it.
import fs from 'node:fs'
import path from 'node:path'
import { readJson, root, run } from '../run.mjs'

/** @typedef {{ name: string, version: string, license?: string, folder: string }} Part */

/** In any folder, since embedded fonts and tables have their own. */
const NOTICE = /^(\w+_)?(licen[cs]e|copying|copyright|notice)(?!.*\.(rs|[cm]?js|ts|map)$)/i
const NOT_BUILT_IN = /(^|[/\\])(node_modules|tests?|\.\w+)[/\\]/

/** @type {(parts: Part[]) => string} Each text stands once, under all that share it. */
function notices(parts) {
  /** @type {Map<string, string[]>} */
  const users = new Map()
  for (const { name, version, license, folder } of parts) {
    const texts = fs
      .readdirSync(folder, { recursive: true, encoding: 'utf8' })
      .filter((file) => NOTICE.test(path.basename(file)) && !NOT_BUILT_IN.test(file))
      .map((file) => path.join(folder, file))
      .filter((file) => fs.statSync(file).isFile())
      .map((file) => fs.readFileSync(file, 'utf8').trim())
    for (const text of texts.length ? texts : [`Licence: ${license}`]) {
      users.set(text, [...(users.get(text) ?? []), `${name} ${version}`])
    }
  }
  return [...users].map(([text, names]) => `== ${names.join(', ')}\n\n${text}\n`).join('\n')
}

/** @type {(target: string) => string} */
export function crateNotices(target) {
  const args = ['metadata', '--locked', '--format-version=1', '--filter-platform', target]
  /** @type {(Part & { source: string | null, manifest_path: string })[]} */
  const crates = JSON.parse(run('cargo', args, { stdio: ['ignore', 'pipe', 2] })).packages
  return notices(
    crates.filter((crate) => crate.source).map((crate) => ({ ...crate, folder: path.dirname(crate.manifest_path) })),
  )
}

/** @type {(bundles: string[]) => string} esbuild names each module's file in the bundle. */
export function packageNotices(bundles) {
  const text = bundles.map((file) => fs.readFileSync(file, 'utf8')).join('\n')
  const folders = new Set(text.match(/(?<=^\/\/ )(node_modules\/(@[\w.-]+\/)?[\w.-]+\/)+/gm))
  return notices(
    [...folders].map((folder) => ({ ...readJson(`${folder}package.json`), folder: path.join(root, folder) })),
  )
}
