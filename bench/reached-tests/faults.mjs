// Faults for a project, each as the new texts of some files. None is chosen with the server's help.
import { spawnSync } from 'node:child_process'
import { createHash } from 'node:crypto'
import fs from 'node:fs'
import path from 'node:path'
import { exec, filesIn } from '../corpora.mjs'

/** @typedef {{ label: string, texts: Record<string, string> }} Fault */

const TESTS = /(^|\/)(tests?|__tests__)\/|[._](test|spec)\.|(^|\/)test_/
const COMMENT = /^\s*(#|\/\/|\/?\*|:|>>>)/
/** @type {[RegExp, string][]} */
const SWAPS = [
  [/ ==(=?) /, ' !=$1 '],
  [/ !=(=?) /, ' ==$1 '],
  [/ is None/, ' is not None'],
  [/if not /, 'if '],
  [/ && /, ' || '],
  [/\b([Tt])rue\b/, '!$1rue'],
  [/ \+ 1\b/, ' + 2'],
  // Constants and defaults, which run when the file loads.
  [/^((?:export |const |var )*\w+.* = .*?["'/])(\w)/, '$1x$2'],
]

/** In an order that is random, and the same each time. @type {(root: string, suite: import('./suites.mjs').Suite) => Fault[]} */
export function seededFaults(root, { source, crash }) {
  const inFile = (/** @type {string} */ file) => {
    const lines = fs.readFileSync(path.join(root, file), 'utf8').split('\n')
    return lines.flatMap((line, index) => {
      const swapped = SWAPS.map(([pattern, other]) => line.replace(pattern, other).replace('!True', 'False'))
      const changed = COMMENT.test(line) ? [] : [crash(line), ...swapped].filter((it) => it !== line)
      return changed.map((it) => ({
        label: `${file}:${index + 1} ${it.trim()}`,
        get texts() {
          return { [file]: lines.with(index, it).join('\n') }
        },
      }))
    })
  }
  const rank = (/** @type {Fault} */ { label }) => createHash('sha1').update(label).digest('hex')
  const faults = filesIn(root, source)
    .filter((file) => !TESTS.test(file))
    .flatMap(inFile)
  return faults
    .map((fault) => ({ fault, key: rank(fault) }))
    .toSorted((one, other) => one.key.localeCompare(other.key))
    .map((it) => it.fault)
}

/** Real commits that changed source and tests, with only the source taken back. @type {(root: string, suite: import('./suites.mjs').Suite) => Generator<Fault>} */
export function* revertedCommits(root, { source }) {
  for (const commit of exec(root, 'git', 'rev-list', '--no-merges', '-n', '600', 'HEAD').trim().split('\n')) {
    const files = exec(root, 'git', 'show', '--format=', '--name-only', '--diff-filter=MA', commit).trim().split('\n')
    const sources = files.filter((file) => source.test(file) && !TESTS.test(file))
    if (sources.length === 0 || !files.some((file) => TESTS.test(file))) continue
    const input = exec(root, 'git', 'show', '--format=', commit, '--', ...sources)
    if (spawnSync('git', ['apply', '-R'], { cwd: root, input }).status !== 0) continue
    const isWhole = sources.every((file) => fs.existsSync(path.join(root, file)))
    const texts =
      isWhole && Object.fromEntries(sources.map((file) => [file, fs.readFileSync(path.join(root, file), 'utf8')]))
    exec(root, 'git', 'checkout', '-q', '--', ...sources)
    if (texts) yield { label: `commit ${commit.slice(0, 9)}`, texts }
  }
}
