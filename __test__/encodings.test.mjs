// New letters get the bytes that the file's own reader expects, or are refused.
import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import { test } from 'node:test'
import { checkEdits, needs, PYTHON, start, write } from './helpers.mjs'

const latin1 = (text) => Buffer.from(text, 'latin1')

test(
  'under each name that Python has for an encoding, Python reads back what was written',
  needs(PYTHON),
  async (t) => {
    const python = (script, cwd) => JSON.parse(execFileSync(PYTHON, ['-W', 'ignore', '-c', script], { cwd }))
    const names = python(`import encodings.aliases as it, json
def is_usable(name):
    try: return compile(b'# coding: %s\\nx = 1' % name.encode(), '', 'exec') and 'a~+'.encode(name) == b'a~+'
    except Exception: return False
print(json.dumps(sorted(filter(is_usable, {*it.aliases, *it.aliases.values(), 'latin-1', 'utf-8', 'koi8-u', 'cp874'}))))`)
    const { call, cwd } = await start(t)
    const written = {}
    for (const name of names) {
      for (const letter of 'éж€語') {
        const file_path = `${name}-${letter.codePointAt(0)}.py`
        write(cwd, { [file_path]: `# coding: ${name}\nx = 'a'\n` })
        const { isError } = await call('search_replace', { file_path, old_string: "'a'", new_string: `'${letter}'` })
        if (!isError) written[file_path] = letter
      }
    }
    write(cwd, { 'written.json': JSON.stringify(written) })
    const wrong = python(
      `import json
def value(name):
    try: exec(open(name, 'rb').read(), scope := {}); return scope['x']
    except SyntaxError: return None
print(json.dumps([name for name, letter in json.load(open('written.json', encoding='utf-8')).items() if value(name) != letter]))`,
      cwd,
    )
    assert.deepEqual(wrong, [])
    for (const name of ['latin_1-233', 'cp1251-1078', 'euc_jp-35486', 'iso8859_15-8364'])
      assert.ok(written[`${name}.py`], name)
  },
)

test('a declaration decides, a mention does not, and a weak guess writes nothing new', async (t) => {
  const server = await start(t)
  const edit = (new_string, more) => ({ old_string: 'X', new_string, ...more })
  const xml = '<?xml version="1.0" encoding="ISO-8859-1"?>'
  await checkEdits(server, 'search_replace', 'a.txt', [
    [`${xml}X`, edit('é'), latin1(`${xml}é`)],
    [`${xml}X`, edit('€'), /declares the encoding ISO-8859-1/],
    ['<html><meta charset=latin1>X', edit('€'), latin1('<html><meta charset=latin1>\x80')],
    ['open(X, encoding="latin-1")', edit('é'), 'open(é, encoding="latin-1")'],
    ['-*- coding: latin-1\nX', { old_string: 'latin-1\nX', new_string: 'utf-8\né' }, '-*- coding: utf-8\né'],
    ['# default encoding: latin1\nX', edit('é'), '# default encoding: latin1\né'],
    ['<!-- <meta charset=latin1> -->X', edit('é'), '<!-- <meta charset=latin1> -->é'],
    [latin1('20\xb0C X'), edit('x'), latin1('20\xb0C x')],
    [latin1('20\xb0C X'), edit('ü'), /too few bytes/],
    [latin1('20\xb0C X'), edit('ü', { encoding: 'latin_1' }), latin1('20\xb0C ü')],
    ['é X', edit('ü', { encoding: 'latin1' }), /reads as UTF-8/],
  ])
  await server.ok('write_file', { path: 'new.py', content: '# coding: cp1251\nж' })
  assert.deepEqual(fs.readFileSync(server.path('new.py')), latin1('# coding: cp1251\n\xe6'))
})
