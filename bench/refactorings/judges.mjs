// The compilers and test runners that judge a refactoring. Each returns the faults that it finds, in words that name
// no line and no file, since a refactoring moves both.
import { spawnSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import { fileURLToPath } from 'node:url'
import { cached, exec, filesIn } from '../corpora.mjs'

const TSC = fileURLToPath(new URL('../../node_modules/.bin/tsc', import.meta.url))
export const COMPILER_OPTIONS = {
  strict: true,
  noEmit: true,
  skipLibCheck: true,
  target: 'esnext',
  module: 'preserve',
  moduleResolution: 'bundler',
  jsx: 'preserve',
  allowImportingTsExtensions: true,
  types: [],
}

/** @typedef {(root: string) => string[]} Judge */

/** @type {(root: string, program: string, args: string[], env?: object) => string} */
const output = (root, program, args, env) =>
  spawnSync(program, args, {
    cwd: root,
    encoding: 'utf8',
    maxBuffer: 2 ** 28,
    timeout: 300_000,
    env: { ...process.env, ...env },
  }).output.join('\n')

/** @type {(report: string, pattern: RegExp) => string[]} */
const all = (report, pattern) => [...report.matchAll(pattern)].map((found) => found[1] ?? found[0])

/** A test that silently drops out is a fault too. @type {(counts: string[]) => string} */
const passed = (counts) => `${counts.reduce((sum, count) => sum + Number(count), 0)} passed`

/** Puts packages where the project in `root` finds them, and no search of it does. @type {(root: string, packages: string[]) => void} */
function provide(root, packages) {
  const installed = cached(`npm ${packages.join(' ')}`, (folder) =>
    exec(folder, 'npm', 'install', '--silent', '--ignore-scripts', '--prefix=.', ...packages),
  )
  const link = path.join(root, '../node_modules')
  if (!fs.existsSync(link)) fs.symlinkSync(path.join(installed, 'node_modules'), link)
}

/** @type {(...packages: string[]) => Judge} */
export const vitest =
  (...packages) =>
  (root) => {
    provide(root, ['vitest@3.2.4', ...packages])
    const report = output(
      root,
      '../node_modules/.bin/vitest',
      ['run', '--no-isolate', '--no-cache', '--pool=threads', '--maxWorkers=1'],
      { NO_COLOR: '1' },
    )
    return [
      ...all(output(root, TSC, ['-p', '.', '--pretty', 'false']), /error TS\d+/g),
      passed(all(report, /Tests .*?(\d+) passed/g)),
    ]
  }

/** @type {(...packages: string[]) => Judge} */
export const nodeTest =
  (...packages) =>
  (root) => {
    provide(root, packages)
    // One process for all files is many times faster than `node --test`.
    const runner = `${root}.cjs`
    fs.writeFileSync(
      runner,
      filesIn(root, /\.test\.js$/)
        .map((file) => `require(${JSON.stringify(path.join(root, file))})`)
        .join('\n'),
    )
    // Some tests load their package by its name.
    const own = path.join(`${root}.names`, JSON.parse(fs.readFileSync(path.join(root, 'package.json'), 'utf8')).name)
    fs.mkdirSync(path.dirname(own), { recursive: true })
    if (!fs.existsSync(own)) fs.symlinkSync(root, own)
    const report = output(root, process.execPath, ['--test-reporter=tap', runner], { NODE_PATH: path.dirname(own) })
    return [...all(report, /^not ok \d+ - (.*)/gm), passed(all(report, /^# pass (\d+)/gm))]
  }

/** @type {(...packages: string[]) => Judge} */
export const pytest =
  (...packages) =>
  (root) => {
    const tools = cached(`pytest ${packages.join(' ')}`, (folder) =>
      exec(folder, 'python3', '-m', 'pip', 'install', '-q', '--target=.', 'pytest==8.3.3', ...packages),
    )
    const env = {
      PYTHONPATH: [`${root}/src`, root, tools].join(path.delimiter),
      PYTHONPYCACHEPREFIX: `${root}.bytecode`,
      HOME: path.dirname(root),
    }
    fs.rmSync(path.join(env.PYTHONPYCACHEPREFIX, root), { recursive: true, force: true })
    const report = output(
      root,
      'python3',
      ['-m', 'pytest', '-q', '-rfE', '--tb=no', '-o', 'addopts=', '-p', 'no:cacheprovider', 'tests'],
      env,
    )
    return [...all(report, /^(?:FAILED|ERROR) [^\s[]+/gm), passed(all(report, /(\d+) passed/g))]
  }

/** @type {Judge} */
export function goTest(root) {
  const report = output(root, 'go', ['test', '-v', '-short', '-vet=off', './...'], {
    GOFLAGS: '-mod=mod',
    GOPROXY: 'off',
  })
  return [
    ...all(report, /^\S+\.go:\d+:\d+: (.*)|^--- FAIL: \S+/gm),
    passed([String(all(report, /^--- PASS/gm).length)]),
  ]
}

/** @type {Judge} */
export function cargoTest(root) {
  const report = output(
    root,
    'cargo',
    ['test', '-q', '--no-fail-fast', '--message-format=short', '--target-dir', `${root}.target`],
    { CARGO_PROFILE_TEST_DEBUG: '0' },
  )
  return [...all(report, /error(?:\[E\d+\])?: .*/g), passed(all(report, /(\d+) passed/g))]
}

/** For a module of the JDK, which comes without tests. @type {Judge} */
export function javac(root) {
  const module = /^(?:open )?module (\S+)/m.exec(fs.readFileSync(path.join(root, 'module-info.java'), 'utf8'))?.[1]
  const options = ['-nowarn', '-d', `${root}.classes`, '--patch-module', `${module}=.`, '-J-XX:TieredStopAtLevel=1']
  fs.rmSync(`${root}.classes`, { recursive: true, force: true })
  return all(output(root, 'javac', [...options, ...filesIn(root, /\.java$/)]), /error: .*/g)
}
