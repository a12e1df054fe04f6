// `check_changes` with each real test runner: what it picks, what it says of a failure, and what it never calls a pass.
import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import { test } from 'node:test'
import {
  eventually,
  isWindows,
  needs,
  onPath,
  onUnix,
  project,
  PYTHON,
  scratch,
  start,
  undoId,
  write,
} from './helpers.mjs'

const lines = (...all) => `${all.join('\n')}\n`
const LONG = { timeout: 120_000 }

/** A server in a project, whose `check` goes on until the run is over. */
async function open(t, files, { config, env, packages } = {}) {
  const [cwd, settings] = [scratch(files), scratch({ 'mcp-files-rs/config.json': JSON.stringify(config ?? {}) })]
  if (packages) fs.symlinkSync(packages(), path.join(cwd, 'node_modules'), 'junction')
  const server = await start(t, { cwd, env: { XDG_CONFIG_HOME: settings, ...env?.() } })
  const edit = (file_path, old_string, new_string) => server.ok('search_replace', { file_path, old_string, new_string })
  async function check(input) {
    let reply = await server.ok('check_changes', input, LONG)
    for (let pid; (pid = /goes on as PID (\d+)/.exec(reply)?.[1]);)
      reply = await server.ok('read_output', { pid: Number(pid), timeout_ms: 30_000 }, LONG)
    assert.ok(reply.length <= 3000, reply)
    return reply
  }
  return { ...server, edit, check }
}

const withPackagesOf = (program) => () => path.dirname(path.dirname(onPath(program)))

/** Each project has `total`, `greet` and `unused`, with one test file for each of the first two. */
function javascript(script, header, [assertion, type]) {
  const load = (names, from) =>
    type ? `import { ${names} } from '${from}'` : `const { ${names} } = require('${from}')`
  const testOf = (name, call, value) =>
    lines(header, load(name, '../shop.js'), `test('${name} works', () => { ${assertion(call, value)} })`)
  return {
    files: {
      'package.json': JSON.stringify({ type, scripts: { test: script } }),
      'shop.js': lines(
        'function total(a, b) {',
        '  return a + b',
        '}',
        "function greet() { return 'hi' }",
        'function unused() { return 7 }',
        type ? 'export { total, greet, unused }' : 'module.exports = { total, greet, unused }',
      ),
      'test/total.test.js': testOf('total', 'total(1, 2)', 3),
      'test/greet.test.js': testOf('greet', 'greet()', "'hi'"),
    },
    source: 'shop.js',
    crash: "throw new Error('boom')",
    loop: 'for (;;) {}',
    frame: /shop\.js:2: throw/,
  }
}
const expects = (call, value) => `expect(${call}).toBe(${value})`

const RUNNERS = {
  pytest: {
    needs: [PYTHON],
    files: {
      'pyproject.toml': '',
      'shop.py': lines(
        'def total(a, b):',
        '    return a + b',
        'def greet():',
        '    return "hi"',
        'def unused():',
        '    return 7',
      ),
      'tests/test_total.py': lines('from shop import total', 'def test_total():', '    assert total(1, 2) == 3'),
      'tests/test_greet.py': lines('from shop import greet', 'def test_greet():', '    assert greet() == "hi"'),
    },
    // pytest may be installed for the user alone.
    env: () => ({ PYTHONUSERBASE: execFileSync(PYTHON, ['-m', 'site', '--user-base'], { encoding: 'utf8' }).trim() }),
    source: 'shop.py',
    crash: 'raise ValueError("boom")',
    loop: 'while True: pass',
    frame: /shop\.py:2: raise.*\n +a=1, b=2/,
  },
  vitest: {
    needs: ['vitest'],
    packages: withPackagesOf('vitest'),
    ...javascript('vitest --coverage', "import { expect, test } from 'vitest'", [expects, 'module']),
  },
  jest: { needs: ['jest'], packages: withPackagesOf('jest'), ...javascript('jest', '', [expects]) },
  'node --test': {
    needs: [],
    ...javascript('node --test', "import assert from 'node:assert'; import { test } from 'node:test'", [
      (call, value) => `assert.equal(${call}, ${value})`,
      'module',
    ]),
  },
  'go test': {
    needs: ['go'],
    files: {
      'go.mod': 'module shop\n\ngo 1.21\n',
      'shop.go': lines(
        'package shop',
        'func total(a, b int) int {',
        '\treturn a + b',
        '}',
        'func greet() string { return "hi" }',
        'func unused() int { return 7 }',
      ),
      'total_test.go': lines(
        'package shop',
        'import "testing"',
        'func TestTotal(t *testing.T) { if total(1, 2) != 3 { t.Fatal("wrong") } }',
      ),
      'greet_test.go': lines(
        'package shop',
        'import "testing"',
        'func TestGreet(t *testing.T) { if greet() != "hi" { t.Fatal("wrong") } }',
      ),
    },
    // With an empty cache, Go would first compile its own library.
    env: () => ({ GOCACHE: execFileSync('go', ['env', 'GOCACHE'], { encoding: 'utf8' }).trim(), GOPROXY: 'off' }),
    source: 'shop.go',
    crash: 'panic("boom")',
    loop: 'for {}',
    frame: /shop\.go:3: panic/,
  },
}

for (const [name, runner] of Object.entries(RUNNERS)) {
  const options = needs(...runner.needs)

  test(
    `${name}: only the tests that run a changed function are run, and a failure is told with its place`,
    options,
    async (t) => {
      const { check, edit, ok } = await open(t, runner.files, runner)
      assert.match(await check({ all: true }), new RegExp(`^${name}: 2 passed\\. The whole suite`))
      await edit(runner.source, 'return a + b', runner.crash)
      const reply = await check()
      assert.match(reply, new RegExp(`^${name}: 1 failed\\. [^]*FAILED .*total[^]*boom`, 'i'))
      assert.match(reply, runner.frame)
      await ok('undo_edit')
      await edit(runner.source, 'return 7', 'return 8')
      assert.match(await check(), /: (no test ran|1 passed)\.[^]*No test reaches: shop\.\w+ unused/)
    },
  )

  test(`${name}: code that does not load is no pass, and a test that hangs is stopped`, options, async (t) => {
    const { check, edit, ok } = await open(t, runner.files, { ...runner, config: { testTimeoutSeconds: 2 } })
    await ok('execute_command', { command: `echo ")" >> ${runner.source}` })
    assert.match(await check(), /no test ran[^]*CANNOT RUN/)
    await ok('undo_edit')
    await edit(runner.source, 'return a + b', runner.loop)
    assert.match(await check(), /It hung[^]*shop\.\w+:\d+/)
  })
}

test(
  'cargo test: the changed package and its users are run',
  { skip: onUnix.skip || needs('cargo').skip },
  async (t) => {
    const crate = (name, code, more = '') => ({
      [`${name}/Cargo.toml`]: `[package]\nname = "${name}"\nversion = "0.1.0"\nedition = "2021"\n[lib]\ndoctest = false\n[dependencies]\n${more}`,
      [`${name}/src/lib.rs`]: code,
    })
    const files = {
      'Cargo.toml': '[workspace]\nresolver = "2"\nmembers = ["sums", "shop", "apart"]\n',
      ...crate('sums', lines('pub fn total(a: u8, b: u8) -> u8 {', '    a + b', '}')),
      ...crate(
        'shop',
        lines('#[test]', 'fn adds() { assert_eq!(sums::total(1, 2), 3); }'),
        'sums = { path = "../sums" }',
      ),
      ...crate('apart', lines('#[test]', 'fn fails() { panic!(); }')),
    }
    const env = () => ({ RUSTUP_HOME: process.env.RUSTUP_HOME ?? path.join(os.homedir(), '.rustup') })
    const { check, edit } = await open(t, files, { env })
    await edit('sums/src/lib.rs', 'a + b', 'a * b')
    assert.match(
      await check(),
      /^cargo test: 1 failed\. Of shop, sums\.\nFAILED shop adds\n[^]*left: 2[^]*shop\/src\/lib\.rs:2/,
    )
    await edit('sums/src/lib.rs', 'a * b', 'a * c')
    assert.match(await check(), /no test ran[^]*CANNOT RUN the build[^]*sums\/src\/lib\.rs:2/)
  },
)

const python = RUNNERS.pytest

test(
  'a failure from before the change is only counted, and one of unknown age is said to be',
  needs(PYTHON),
  async (t) => {
    const old = {
      'tests/test_old.py': lines('from shop import total', 'def test_old():', '    assert total(1, 1) == 5'),
    }
    for (const hasRunBefore of [true, false]) {
      const { check, edit } = await open(t, { ...python.files, ...old }, python)
      if (hasRunBefore) await check({ all: true })
      await edit('shop.py', 'a + b', 'b + a')
      assert.match(
        await check(),
        hasRunBefore
          ? /^pytest: 1 passed, 1 failed as before the change\.(?![^]*FAILED)/
          : /FAILED.*test_old[^]*before the change is not known/,
      )
    }
  },
)

test('what cannot be traced widens the run', needs(PYTHON), async (t) => {
  const files = {
    ...python.files,
    'rates.json': '1',
    'tax.py': lines(
      'import functools, json',
      'LIMIT = 5',
      '@functools.lru_cache',
      'def rate():',
      '    return json.load(open("rates.json"))',
      'def base():',
      '    return 2',
      'BASE = base()',
    ),
    'tests/test_a.py': lines('import tax', 'def test_first():', '    tax.rate()'),
    'tests/test_b.py': lines(
      'import tax',
      'def test_values():',
      '    assert (tax.rate(), tax.LIMIT, tax.BASE) == (1, 5, 2)',
    ),
  }
  const { check, edit, ok } = await open(t, files, python)
  await check({ all: true })
  for (const change of [
    ['rates.json', '1', '2'],
    ['tax.py', 'LIMIT = 5', 'LIMIT = 6'],
    ['tax.py', 'return 2', 'return 3'],
    ['tax.py', 'return json', 'return 1 + json'],
  ]) {
    const id = undoId(await edit(...change))
    assert.match(await check(), /FAILED tests.test_b\.py::test_values/, change[2])
    await ok('undo_edit', { id })
  }
})

const documented = { 'shop.py': python.files['shop.py'].replace('return 7', '"Old"\n    return 7') }
const withDocstring = (setUp, docstring) => [
  python,
  { ...documented, 'test_doc.py': lines(setUp, 'def test_doc():', `    assert ${docstring} == "Old"`) },
  ['shop.py', 'Old', 'New'],
]

test('a docstring that nothing reads does not widen the run', needs(PYTHON), async (t) => {
  const { check, edit } = await open(t, { ...python.files, ...documented }, python)
  await check({ all: true })
  await edit('shop.py', 'return a + b', '"Adds them"\n    return a + b')
  assert.match(await check(), /1 passed\. Left out 1 of its 2 tests/)
})

const node = RUNNERS['node --test']
/** Changes that break a test which runs none of the changed lines: the runner, more files, and the edit. */
const INDIRECT = {
  'a new function that hides a built-in': [
    python,
    { 'shop.py': `${python.files['shop.py'].replace('a + b', 'sum([a, b])')}` },
    ['shop.py', 'def unused', 'def sum(items):\n    return 0\ndef unused'],
  ],
  'a new hook': [
    python,
    { 'conftest.py': 'import os\n' },
    ['conftest.py', 'import os', 'import os\ndef pytest_runtest_setup(item):\n    assert 0'],
  ],
  'a function that no longer compiles': [python, {}, ['shop.py', 'return 7', 'nonlocal nothing']],
  'a signature that a test inspects': [
    python,
    {
      'tests/test_form.py': lines(
        'import inspect, shop',
        'def test_form():',
        '    assert not inspect.signature(shop.unused).parameters',
      ),
    },
    ['shop.py', 'unused()', 'unused(a)'],
  ],
  'a docstring that a test reads': withDocstring('import shop', 'shop.unused.__doc__'),
  'a docstring that a library is given': withDocstring(
    'import shop, xmlrpc.server as rpc\nserver = rpc.SimpleXMLRPCDispatcher()\nserver.register_function(shop.unused)',
    'server.system_methodHelp("unused")',
  ),
  'a docstring that a decorator is given': [
    python,
    {
      'calls.py': lines(
        'import xmlrpc.server as rpc',
        'server = rpc.SimpleXMLRPCDispatcher()',
        '@server.register_function',
        'def go():',
        '    "Old"',
      ),
      'test_help.py': lines(
        'import calls',
        'def test_help():',
        '    assert calls.server.system_methodHelp("go") == "Old"',
      ),
    },
    ['calls.py', 'Old', 'New'],
  ],
  "a docstring that a library's base class shows": [
    python,
    {
      'shell.py': lines('import cmd', 'class Shell(cmd.Cmd):', '    def do_go(self, line):', '        "Old"'),
      'test_help.py': lines(
        'import shell',
        'def test_help(capsys):',
        '    shell.Shell().onecmd("help go")',
        '    assert "Old" in capsys.readouterr().out',
      ),
    },
    ['shell.py', 'Old', 'New'],
  ],
  'what a plug-in works out on import': [
    python,
    {
      'pytest.ini': '[pytest]\naddopts = -p rates',
      'rates.py': lines('import shop', 'RATE = shop.unused()', 'def pytest_configure(config): config.rate = RATE'),
      'test_rate.py': lines('def test_rate(pytestconfig):', '    assert pytestconfig.rate == 7'),
    },
    ['shop.py', 'return 7', 'return 8'],
  ],
  'prose in a folder that a test lists': [
    python,
    {
      'posts/a.md': 'fine',
      'test_posts.py': lines(
        'import pathlib',
        'def test_posts():',
        '    assert [it.read_text() for it in pathlib.Path("posts").iterdir()] == ["fine"]',
      ),
    },
    ['posts/a.md', 'fine', 'broken'],
  ],
  "what only the script's second command tests": [
    node,
    {
      'package.json': JSON.stringify({
        type: 'module',
        scripts: { test: 'npm run one && npm run two', one: 'node --test test/', two: 'node --test slow/b.js' },
      }),
      'slow/b.js': node.files['test/total.test.js']
        .replace('total(1, 2), 3', 'unused(), 7')
        .replace('{ total }', '{ unused }'),
    },
    ['shop.js', 'return 7', 'return 8'],
  ],
  'a Go importer with no tests': [
    RUNNERS['go test'],
    {
      'api.go': 'package shop\nfunc Open() {}\n',
      'cli/main.go': 'package main\nimport "shop"\nfunc main() { shop.Open() }\n',
    },
    ['api.go', 'Open()', 'Open(a int)'],
  ],
}
for (const [what, [runner, files, change]] of Object.entries(INDIRECT))
  test(`a break is found in ${what}, with and without coverage`, needs(...runner.needs), async (t) => {
    for (const hasRunBefore of [false, true]) {
      const { check, edit } = await open(t, { ...runner.files, ...files }, runner)
      if (hasRunBefore) assert.doesNotMatch(await check({ all: true }), /FAILED|CANNOT RUN/)
      await edit(...change)
      assert.match(await check(), /FAILED|CANNOT RUN/)
    }
  })

test('many failures with one cause are one group, and many causes still fit', needs(PYTHON), async (t) => {
  const tests = Array.from({ length: 60 }, (_, i) => `def test_${i}():\n    assert total(${i}, 1) == ${i + 1}`)
  const { check, edit } = await open(
    t,
    { ...python.files, 'tests/test_total.py': lines('from shop import total', ...tests) },
    python,
  )
  await edit('shop.py', 'return a + b', 'return a - b')
  assert.match(await check(), /60 failed[^]*Also failed: /)
  await edit('shop.py', 'return a - b', python.crash)
  assert.equal((await check()).match(/FAILED/g).length, 1)
})

test('a dry run only lists, and each package of a monorepo has its own runner', needs(PYTHON), async (t) => {
  const under = (folder, files) =>
    Object.fromEntries(Object.entries(files).map(([name, text]) => [`${folder}/${name}`, text]))
  const { check, edit } = await open(
    t,
    { 'README.md': 'a', ...under('api', python.files), ...under('web', RUNNERS['node --test'].files) },
    python,
  )
  assert.match(await check(), /You have changed no file/)
  await edit('README.md', 'a', 'b')
  assert.match(await check(), /No test ran/)
  await edit('web/shop.js', 'a + b', 'a - b')
  assert.match(
    await check({ dry_run: true }),
    /^node --test in web: 2 of its 2 test files\.\n.*total\.test\.js[^]*Dry run/,
  )
  assert.match(await check({ paths: ['api/shop.py'] }), /^pytest in api: 2 passed/)
})

test('a virtual environment above the project is not used', needs(PYTHON), async (t) => {
  const outer = scratch({ 'venv/bin/python': 'not a program' })
  const { ok } = await start(t, { cwd: write(path.join(outer, 'shop'), python.files), env: python.env?.() })
  assert.match(await ok('check_changes', { paths: ['shop.py'] }, LONG), /pytest: 2 passed/)
})

test('a runner from the config is read through its JUnit XML', async (t) => {
  const xml =
    '<testsuite><testcase classname="Shop" name="adds"><failure message="2 is not 3"/></testcase><testcase name="greets"/></testsuite>'
  const files = {
    'build.mine': '',
    'shop.mine': 'a',
    'run.js': `require('fs').writeFileSync('report.xml', '${xml}'); process.exit(1)`,
  }
  const testRunners = {
    mine: { command: 'node run.js', rootMarkers: ['build.mine'], endings: ['.mine'], junit: 'report.xml' },
  }
  const { check, edit } = await open(t, files, { config: { testRunners } })
  await edit('shop.mine', 'a', 'b')
  assert.match(await check(), /^mine: 1 failed, 1 passed\.[^]*FAILED Shop adds\n +2 is not 3/)
})

test('a long run goes on as a command, and read_output gives its digest', async (t) => {
  const signal = path.join(scratch(), 'go')
  const waiting = lines(
    "import fs from 'node:fs'; import { test } from 'node:test'; import '../shop.js'",
    `test('waits', async () => { while (!fs.existsSync(${JSON.stringify(signal)})) await new Promise((go) => setTimeout(go, 20)) })`,
  )
  const { ok } = await open(
    t,
    { ...RUNNERS['node --test'].files, 'test/waits.test.js': waiting },
    { config: { testTimeoutSeconds: 300 } },
  )
  const pid = Number(/so far[^]*goes on as PID (\d+)/.exec(await ok('check_changes', { all: true }, LONG))[1])
  write(path.dirname(signal), { go: '' })
  await eventually(async () =>
    /node --test: 3 passed\. The whole suite/.test(await ok('read_output', { pid, timeout_ms: 500 })),
  )
})

test(
  "format runs the project's formatter as a change that can be undone",
  { skip: isWindows && 'needs a link' },
  async (t) => {
    const files = {
      'package.json': '{ "devDependencies": { "prettier": "3" } }',
      'a.js': 'a( 1 )\n',
      'b.js': 'b( 1 )\n',
    }
    const { check, edit, ok, read } = await open(t, files, { packages: () => path.join(project, 'node_modules') })
    await edit('a.js', '1', '2')
    const id = undoId(await check({ format: true }))
    assert.deepEqual([read('a.js'), read('b.js')], ['a(2);\n', 'b( 1 )\n'])
    await ok('undo_edit', { id })
    assert.equal(read('a.js'), 'a( 2 )\n')
  },
)
