// Each language's whole suite, run without the server. It judges which faults a test can find at all.
import { spawnSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'

/**
 * `crash` turns the line that opens a function into one that throws. `run` gives the names of what fails.
 * @typedef {{ failed: string[], tests: number }} Verdict
 * @typedef {{ source: RegExp, crash: (line: string) => string, unusedCode: (value: number) => string, hasCoverage: boolean, run: (root: string, env: object) => Verdict }} Suite
 */

const TIME_LIMIT_MS = 120_000

/** @type {(root: string, env: object, program: string, ...args: string[]) => { report: string, ending: string[] }} */
function run(root, env, program, ...args) {
  const options = { cwd: root, maxBuffer: 2 ** 28, timeout: TIME_LIMIT_MS, env: { ...process.env, ...env } }
  const { stdout, status } = spawnSync(program, args, { ...options, encoding: 'utf8' })
  return { report: stdout, ending: status === 0 ? [] : [`exit ${status}`] }
}

/** @type {(report: string, pattern: RegExp) => string[]} */
const all = (report, pattern) => [...report.matchAll(pattern)].map((found) => found[1] ?? '')

/** @type {Suite} */
const PYTHON = {
  source: /^(?!docs|examples|setup|conftest).*\.py$/,
  crash: (line) => line.replace(/^( *)def .*:$/, '$&\n$1    raise SystemError("seeded")'),
  unusedCode: (value) => `\n_unused = ${value}\n`,
  hasCoverage: true,
  run(root, env) {
    const { report, ending } = run(
      root,
      env,
      'python3',
      '-B',
      '-m',
      'pytest',
      '-q',
      '-rfE',
      '--tb=no',
      '-p',
      'no:cacheprovider',
    )
    const tests = all(report, /(\d+) (?:passed|failed)\b/g).reduce((sum, count) => sum + Number(count), 0)
    return { failed: [...all(report, /^(?:FAILED|ERROR) (\S+)/gm), ...ending], tests }
  },
}

/** @type {Suite} */
const TYPESCRIPT = {
  source: /^(?!bench|scripts).*(?<!\.d|\.config)\.ts$/,
  crash: (line) =>
    line.replace(
      /^(?:(?:export )?function .*|  (?!if|for|while|switch)\w+\(.*\).*) \{$/,
      "$& throw new Error('seeded');",
    ),
  unusedCode: (value) => `\nvoid ${value}\n`,
  hasCoverage: true,
  run(root, env) {
    const { report, ending } = run(
      root,
      env,
      process.execPath,
      'node_modules/vitest/vitest.mjs',
      'run',
      '--reporter=tap-flat',
      '--coverage.enabled=false',
    )
    return {
      failed: [...all(report, /^not ok \d+ - ([^#\n]*)/gm), ...ending],
      tests: all(report, /^(?:not )?ok (?!.*# SKIP)/gm).length,
    }
  },
}

/** @type {Suite} */
const GO = {
  source: /^(?!_|fuzz).*\.go$/,
  crash: (line) => line.replace(/^func .*\{$/, '$& panic("seeded");'),
  unusedCode: (value) => `\nfunc init() { println(${value}) }\n`,
  hasCoverage: false,
  run(root, env) {
    const { report, ending } = run(root, env, 'go', 'test', '-v', './...')
    const names = all(report, /^ *--- (?:PASS|FAIL): (\S+)/gm)
    const tests = names.filter((name) => !names.some((other) => other.startsWith(`${name}/`))).length
    return { failed: [...all(report, /^ *--- FAIL: (\S+)/gm), ...ending], tests }
  },
}

/** @type {(root: string) => Suite} */
export function suiteOf(root) {
  const has = (/** @type {string} */ name) => fs.existsSync(path.join(root, name))
  return has('go.mod') ? GO : has('package.json') ? TYPESCRIPT : PYTHON
}
