import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import { BUG, fixtures, headers, PARSER_FAILURE, seeded, start } from './helpers.mjs'

test('a missing, binary, oversized or unsupported file gets a clear error', async (t) => {
  const files = {
    'bin.py': '\0\0\x01def',
    'big.py': `def huge(): pass\n${'#'.repeat(17 << 20)}`,
    'a.xyz': 'text',
    'empty.py': '',
    'dir/a.py': '',
  }
  const { ok, refused } = await start(t, { files })
  for (const tool of ['structure', 'skeleton', 'imports']) {
    assert.equal(await refused(tool, { path: 'gone.py' }), 'File not found: gone.py')
    assert.match(await refused(tool, { path: 'bin.py' }), /^bin.py is a binary file/)
    assert.match(await refused(tool, { path: 'big.py' }), /^big.py is 17.0 MB, too large to parse \(limit 16.0 MB\)/)
    assert.match(await refused(tool, { path: 'a.xyz' }), /^Unsupported extension '.xyz' in a.xyz. Supported: /)
    assert.match(await ok(tool, { path: 'empty.py' }), /^--- No \w+ in empty.py/)
  }
  assert.match(await refused('skeleton', { path: 'dir' }), /is a folder/)
  assert.match(await refused('read_symbol', { symbols: 'huge' }), /Skipped 1 \(too large to parse\): big.py/)
})

test('broken source gives what can be read, with a remark', async (t) => {
  const files = {
    'a.ts': 'export function whole(): number {\n  return 1\n}\nfunction half( {\n',
    'a.py': 'def whole():\n    pass\n\ndef half(:\n',
  }
  const { ok } = await start(t, { files })
  for (const path of Object.keys(files))
    assert.match(await ok('structure', { path }), /^whole 1-[^]*--- a.\w+ has syntax errors.* at line 4/)
})

const DEPTH = 60_000
const nested = (open, close = '', middle = '1') => open.repeat(DEPTH) + middle + close.repeat(DEPTH)
const staircase = (line) => Array.from({ length: 1200 }, (_, depth) => ' '.repeat(depth) + line).join('\n')

test('absurd nesting leaves the server up', async (t) => {
  const chains = [
    '!',
    'a=>',
    'a=',
    '- ',
    'new ',
    'await ',
    'a?b:',
    'a+',
    'a.',
    'if(a);else ',
    'do ',
    'a:',
    '`${',
    '<a>,',
    '(")",',
    'class extends ',
  ]
  const files = {
    ...Object.fromEntries(
      chains.flatMap((link, index) => [
        [`chain${index}.js`, nested(link)],
        [`short${index}.js`, `${link.repeat(12_000)}a`],
      ]),
    ),
    'calls.ts': `x${'()'.repeat(40_000)}`,
    'types.ts': `type T = ${nested('A<B,', '>')}`,
    'keyof.ts': `type T = ${'keyof '.repeat(40_000)}A`,
    'keys.json': nested('{"a":', '}'),
    'stairs.yaml': staircase('a:'),
    'dashes.yaml': nested('- '),
    'stairs.py': staircase('def f():'),
    'strings.py': `x = ${'f"{'.repeat(2000)}`,
    'quotes.md': nested('> '),
    'tags.vue': nested('<custom-tag>'),
    'tags.svelte': nested('<custom-tag>'),
    'strings.rb': '"#{'.repeat(2000),
    'heredocs.rb': `f(${'<<AAAAAAAA,'.repeat(2000)})\n`,
    'heredocs.sh': `cat ${'<<AAAAAAAA '.repeat(2000)}\n`,
    'heredoc.sh': `cat <<${'A'.repeat(5000)}\n`,
    'heredocs.php': `<?php ${'<<<AAAAAAAA\n{$a['.repeat(1000)}`,
    'strings.cs': '$"{'.repeat(2000),
    'strings.kt': '"${'.repeat(2000),
    'small.js': 'function small() {}',
  }
  for (const name of fs.readdirSync(fixtures))
    files[`brackets${path.extname(name)}`] =
      `${name.endsWith('php') ? '<?php ' : ''}x = ${'(['.repeat(5000)}1${'])'.repeat(5000)};\n`
  const { call, ok } = await start(t, { files })
  for (const path of Object.keys(files))
    await t.test(path, async () => assert.doesNotMatch((await call('structure', { path })).text, BUG))
  assert.match(await ok('structure', { path: 'keys.json' }), /nested too deeply/)
  assert.deepEqual(headers(await ok('read_symbol', { symbols: 'small' })), ['1:1:small.js'])
})

test('damaged fixtures never trip a bug', async (t) => {
  const server = await start(t)
  const random = seeded(2)
  const junk = ['', '{', '}', '(', ')', '"', "'", '`', '/*', '#', '\n', '\\', 'é😀', '@', '<', ',', ';', '\r']
  for (const name of fs.readdirSync(fixtures)) {
    for (let round = 0; round < 25; round++) {
      let text = fs.readFileSync(path.join(fixtures, name), 'utf8')
      for (let cut = 0; cut < 4; cut++) {
        const at = random(text.length)
        text = text.slice(0, at) + random(junk) + text.slice(at + random([0, 1, 10, 80]))
      }
      fs.writeFileSync(server.path(name), text)
      const calls = [
        ['skeleton', { path: name }],
        ['imports', { path: name }],
        ['find_references', { symbol: 'name', root_dir: name }],
      ]
      for (const call of [...calls, ['read_symbol', { symbols: '*', file_paths: name, limit: 50, optimize: true }]]) {
        assert.doesNotMatch((await server.call(...call)).text, PARSER_FAILURE, `${name}:\n${text}`)
      }
    }
  }
})
