// An answer is whole, has nothing twice, and is the same in a large tree as in a small one.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { eventually, headers, rows, start } from './helpers.mjs'

const many = (count, make) => Array.from({ length: count }, (_, index) => make(index))
const section = (reply, title) => new RegExp(`--- ${title}.*((?:\n(?!---).*)*)`).exec(reply)?.[1] ?? ''

test('find_code shows a function that the query names whole, and no line twice', async (t) => {
  const long = `def settle_invoice(bill):\n${many(200, (at) => `    amount_owed_${at} = bill.amount + ${at}\n`).join('')}`
  const { ok } = await start(t, {
    files: { 'a.py': long, 'b.py': 'class Kettle:\n    def boil_kettle(self):\n        return WATER\n' },
  })
  assert.ok((await ok('find_code', { query: 'why is settle_invoice wrong' })).includes(long.trimEnd()))
  const lines = rows(await ok('find_code', { query: 'boil the kettle' }))
  assert.deepEqual(lines.filter((line) => /WATER|def boil/.test(line)).length, 2)
})

test("a long log's end counts most, however many different words come before it", async (t) => {
  const { ok } = await start(t, {
    files: {
      'a.py': 'def refund(order):\n    raise KeyError("no such voucher")\n',
      'b.py': 'def log_line(): return "served"\n',
    },
  })
  const noise = many(
    3000,
    (at) => `request ${at.toString(26).replace(/\d/g, (digit) => 'qrstuvwxyz'[digit])}x served\n`,
  ).join('')
  const reply = await ok('find_code', { query: `${noise}KeyError: no such voucher` })
  assert.equal(headers(reply)[0], '1:2:a.py')
  assert.match(reply, /only the start and the end/)
})

test('a large tree gives the definitions and the pages that a small one would', async (t) => {
  const files = Object.fromEntries(
    many(12_050, (at) => [`d${at % 7}${at % 2 ? '-x' : ''}/${at}.js`, `let common${at}\n`]),
  )
  const { ok } = await start(t, { files: { ...files, 'z.js': 'export const IDLE_TIMEOUT = "qzj"\n' } })
  assert.match(await ok('find_code', { query: 'idle timeout' }), /IDLE_TIMEOUT/)
  await eventually(async () => /At least/.test(await ok('search_code', { pattern: 'common' })))
  const inOrder = Object.keys(files).toSorted()
  for (const offset of [0, 100, 5000, 12_000])
    assert.deepEqual(
      rows(await ok('search_code', { pattern: 'common', offset })).map((row) => row.split(':')[0]),
      inOrder.slice(offset, offset + 100),
    )
  assert.match(await ok('search_code', { pattern: 'common', output: 'count' }), /--- 12050 matching lines/)
  assert.match(await ok('search_code', { pattern: 'QZJ', ignore_case: true }), /^z.js:1/)
  assert.match(await ok('find_code', { query: 'idle timeout' }), /IDLE_TIMEOUT/)
})

test('read_symbol takes a stack frame, an enum member as C++ writes it, and a routine of a package', async (t) => {
  const { ok, refused } = await start(t, {
    files: {
      'a.py': 'import os\nclass A:\n    def run(self):\n        x = 1\n        return x\n',
      'a.hpp': 'struct Car { enum Gear { Low, High }; };\n',
      'a.sql':
        'create package body p is\n  function f return int is\n    procedure g is begin null; end;\n  begin\n    if a then return case when b then 1 end; end if;\n  end f;\n  procedure h is begin null; end;\nend;\ncreate table t (a int);\n',
    },
  })
  assert.deepEqual(headers(await ok('read_symbol', { symbols: ['a.py:4:9', 'Car::High', 'p.f', 'h', 't'] })), [
    '3:5:a.py',
    '1:1:a.hpp',
    '2:6:a.sql',
    '7:7:a.sql',
    '9:9:a.sql',
  ])
  assert.match(await refused('read_symbol', { symbols: ['a.py:1'] }), /No definition holds line 1/)
})

test('related tells calls from other uses, and from calls of a sibling', async (t) => {
  const { ok } = await start(t, {
    files: {
      'a.ts': 'export function pay() {}\nexport function buy() { pay() }\nexport function hook() { return [pay] }\n',
      'b.ts':
        'interface Pet { eat(): void }\nclass Cat implements Pet { eat() {} }\nclass Dog implements Pet { eat() {} }\nfunction feed(pet: Pet) { pet.eat() }\nfunction walk(dog: Dog) { dog.eat() }\n',
    },
  })
  const ofPay = await ok('read_symbol', { symbols: ['pay'], related: true })
  assert.deepEqual(
    [section(ofPay, 'Callers'), section(ofPay, 'Named without')].map((it) => it.match(/a.ts:\d/g)),
    [['a.ts:2'], ['a.ts:3']],
  )
  assert.deepEqual(
    section(await ok('read_symbol', { symbols: ['Cat.eat'], related: true }), 'Callers').match(/b.ts:\d/g),
    ['b.ts:4'],
  )
})

test('related knows calls without brackets, and marks a test that only names the function', async (t) => {
  const { ok } = await start(t, {
    files: {
      'a.rb': 'def boot; end\ndef run\n  boot\nend\n',
      'a.kt': 'fun wrap(f: () -> Unit) {}\nfun run() { wrap { } }\n',
      'a.go': 'package a\nfunc Pick[T any](x T) {}\nfunc run() { Pick[int](1) }\n',
      'm.py': 'def leaf(): pass\ndef holder(): return [leaf]\n',
      'test_m.py': 'from m import holder, leaf\ndef test_holds(): holder()\ndef test_calls(): leaf()\n',
    },
  })
  const related = (name) => ok('read_symbol', { symbols: [name], related: true })
  for (const name of ['boot', 'wrap', 'Pick']) assert.match(section(await related(name), 'Callers'), /:\d run/)
  assert.match(await related('leaf'), /test_calls\n.*test_holds \[not by calls alone\]/)
})

test('a question about a much used name gives its definition first', async (t) => {
  const users = Array.from(
    { length: 150 },
    (_, at) => `def config_${at}(config: Config):\n  "What a Config class is"\n`,
  )
  const { ok } = await start(t, { files: { 'a.py': 'class Config: pass\n', 'config.py': users.join('') } })
  assert.match(await ok('find_code', { query: 'what is the Config class' }), /^=== 1:1:a.py/)
})

test("PHP's functions and types are found and renamed in any case, and its fields in their own", async (t) => {
  const source = `<?php
function doIt() {}
class Foo { public $size; function runIt() {} }
function b() { doit(); return new FOO(); }
function c(foo $f, $g) { $f->RUNIT(); return $g->SIZE; }
`
  const { ok } = await start(t, { files: { 'a.php': source } })
  const lines = async (symbol) => (await ok('find_references', { symbol })).match(/(?<=^a.php:)\d/gm).join()
  assert.deepEqual(await Promise.all(['doIt', 'Foo', 'Foo.runIt', 'Foo.size'].map(lines)), ['2,4', '3,4,5', '3,5', '3'])
  await ok('rename_symbol', { name: 'Foo', new_name: 'Bar' })
  assert.ok((await ok('read_file', { path: 'a.php' })).includes(source.replace(/foo/gi, 'Bar').trim()))
})

test("references follow a language's rule of case, and Terraform's qualifiers", async (t) => {
  const { ok } = await start(t, {
    files: {
      'a.sql': 'create table Orders (a int);\nselect * from ORDERS;\n',
      'a.js': 'let ORDERS\n',
      'a.tf': 'variable "zone" {}\nlocals {\n  zone = var.zone\n}\noutput "a" {\n  value = local.zone\n}\n',
    },
  })
  const places = async (symbol) => rows(await ok('find_references', { symbol })).map((row) => row.split(' ')[0])
  assert.deepEqual(await places('Orders'), ['a.sql:1', 'a.sql:2'])
  assert.deepEqual(
    [await places('var.zone'), await places('local.zone')],
    [
      ['a.tf:1', 'a.tf:3'],
      ['a.tf:3', 'a.tf:6'],
    ],
  )
})

test("a map leaves out include guards and a demo's variables", async (t) => {
  const { ok } = await start(t, {
    files: {
      'a.h': '#if !defined(A_H)\n#define A_H 1\n#ifndef SIZE\n#define SIZE 8\n#endif\n#endif\n',
      'b.py': 'if True:\n    LIMIT = 1\nif __name__ == "__main__":\n    demo = 2\n',
    },
  })
  assert.deepEqual(rows(await ok('structure', {})).toSorted(), ['a.h: SIZE', 'b.py: LIMIT'])
})
