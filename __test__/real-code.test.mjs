// Code that the grammars do not know, and code in mid-edit.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import { checkEdits, fixtures, headers, rows, start } from './helpers.mjs'

const lines = (...all) => `${all.join('\n')}\n`

/** Each case is a file's name, its lines, and the rows of its structure. */
async function outlines(t, cases) {
  const { ok } = await start(t, { files: Object.fromEntries(cases.map(([name, text]) => [name, lines(...text)])) })
  const found = []
  for (const [name] of cases)
    found.push(
      rows(await ok('structure', { path: name }))
        .map((row) => row.trim())
        .join(', '),
    )
  assert.deepEqual(
    found,
    cases.map(([, , expected]) => expected),
  )
}

test('macros around and inside C and C++ declarations cost nothing', (t) =>
  outlines(t, [
    [
      'a.cpp',
      ['void drain() {', '  for (;;) {', '    TRY { g(); }', '    CATCH(e)', '  }', '  h();', '}', 'int after;'],
      'drain 1-7, after 8-8',
    ],
    [
      'b.cpp',
      ['LIB_BEGIN', '', 'class Room', '{', '  API int size() const NOEXCEPT;', '  int doors GUARDED_BY(lock);', '};'],
      'Room 3-7, size 5-5, doors 6-6',
    ],
    [
      'c.c',
      ['MEM_STATIC U32 weight(U32 stat)', '{', '  return 1;', '}', '#define EMPTY ', 'int next(void) { return 0; }'],
      'weight 1-4, EMPTY 5-5, next 6-6',
    ],
    [
      'alias.c',
      ['#define HOT __always_inline', 'int a(void) { }', '#define COLD \\', '  __cold', 'int b(void) { }'],
      'HOT 1-1, a 2-2, COLD 3-4, b 5-5',
    ],
    [
      'attributes.c',
      [
        'static void printflike(1, 2)',
        'say(const char *format, ...)',
        '{',
        '}',
        'typedef int (WINAPI *Handler)(void);',
      ],
      'say 1-4, Handler 5-5',
    ],
    [
      'd.c',
      ['#ifdef OLD', 'int open(long a) {', '#else', 'int open(int a) {', '#endif', '  return a;', '}', 'int after;'],
      'open 2-7, after 8-8',
    ],
    [
      'e.c',
      ['noinstr time_t __now(void)', '{', '  return 1;', '}', 'cold time_t later(void) { }'],
      '__now 1-4, later 5-5',
    ],
    [
      'qt.h',
      [
        'class Dial : public QWidget {',
        '  Q_OBJECT',
        '  Q_PROPERTY(int value READ value)',
        'public slots:',
        '  void turn();',
        'signals:',
        '  void turned(int by);',
        '};',
      ],
      'Dial 1-8, turn 5-5, turned 7-7',
    ],
    [
      'hero.h',
      [
        'UCLASS(Blueprintable)',
        'class GAME_API AHero : public AActor',
        '{',
        '  GENERATED_BODY()',
        'public:',
        '  UPROPERTY(EditAnywhere)',
        '  float Speed = 1.f;',
        '};',
      ],
      'AHero 1-8, Speed 6-7',
    ],
    [
      'sum_test.cpp',
      ['TEST_F(Sum, Adds) {', '}', 'TEST_CASE("wraps around", "[sum]") {', '}'],
      'Sum.Adds 1-2, wraps around 3-4',
    ],
  ]))

test('what a language hides in branches, macros, modifiers and constructors is found', (t) =>
  outlines(t, [
    [
      'a.cs',
      ['#if NET', 'class Modern { }', '#else', 'class Legacy { }', '#endif', 'record Line(string Sku);'],
      'Modern 2-2, Legacy 4-4, Line 6-6, Sku 6-6',
    ],
    [
      'a.rs',
      [
        'cfg_if! {',
        '  if #[cfg(unix)] { fn a() {} } else {',
        '    fn b() {}',
        '  }',
        '}',
        'thread_local!(static DEPTH: u8 = 0;);',
      ],
      'a 2-2, b 3-3, DEPTH 6-6',
    ],
    [
      'a.rb',
      ['class Till', '  SQL = <<~sql.strip', '    select 1', '  sql', '  private def round', '  end', 'end'],
      'Till 1-7, SQL 2-4, round 5-6',
    ],
    ['A.java', ['record Span(int start,', '  int end) {}'], 'Span 1-2, start 1-1, end 2-2'],
    [
      'a.ts',
      ['class Shop {', '  constructor(private repo: string, plain: number) {}', '}'],
      'Shop 1-3, constructor 2-2, repo 2-2',
    ],
    [
      'a.php',
      ['<?php', 'class Shop {', '  function __construct(private Repo $repo) {}', '}'],
      'Shop 2-4, __construct 3-3, $repo 3-3',
    ],
    [
      'a.kt',
      [
        'interface Tap { fun hit() }',
        'class Pin',
        '@Inject',
        'constructor(val size: Int) {',
        '  context(log: Logger)',
        '  fun start() {}',
        '}',
      ],
      'Tap 1-1, hit 1-1, Pin 2-7, size 4-4, start 5-6',
    ],
  ]))

const NONSENSE = '^^ ~> , ^^'
/** A type's head, a method's with # for its name, a statement, and the ends of the method and the type. */
const SHAPES = {
  java: ['class A {', 'void #() {', 'g();', '}', '}'],
  cs: ['class A {', 'void #() {', 'g();', '}', '}'],
  cpp: ['struct A {', 'void #() {', 'g();', '}', '};'],
  kt: ['class A {', 'fun #() {', 'g()', '}', '}'],
  swift: ['class A {', 'func #() {', 'g()', '}', '}'],
  rs: ['trait A {', 'fn #() {', 'g();', '}', '}'],
  ts: ['class A {', '#() {', 'g()', '}', '}'],
  dart: ['class A {', 'void #() {', 'g();', '}', '}'],
  scala: ['object A {', 'def #() = {', 'g()', '}', '}'],
  rb: ['class A', 'def #()', 'g', 'end', 'end'],
  py: ['class A:', 'def #():', 'g()', '  h()', '  x = 1'],
}

test('one unknown construct costs at most its own definition, wherever it stands', async (t) => {
  const [server, wrong] = [await start(t), []]
  for (const [ending, [open, head, statement, end, close]] of Object.entries(SHAPES)) {
    const method = (name) => [`  ${head.replace('#', name)}`, `    ${statement}`, `  ${end}`]
    const clean = [open, ...method('first'), ...method('second'), ...method('third'), close]
    const faults = {
      body: clean.with(5, `    a ${NONSENSE}`),
      head: clean.with(4, clean[4].replace('()', `(a ${NONSENSE})`)),
      owner: clean.with(0, open.replace('A', `A ${NONSENSE}`)),
    }
    for (const [place, text] of Object.entries(faults)) {
      fs.writeFileSync(server.path(`a.${ending}`), lines(...text))
      const reply = await server.call('read_symbol', {
        symbols: ['first', 'second', 'third'],
        file_paths: [`a.${ending}`],
      })
      const ranges = headers(reply.text).join().replaceAll(`:a.${ending}`, '')
      if (ranges !== '2:4,5:7,8:10') wrong.push(`${place} of ${ending}: ${ranges}`)
    }
  }
  assert.deepEqual(wrong, [])
})

test('a range that may be wrong is flagged when read and refused when edited, and its neighbours are not', async (t) => {
  const text = lines('void first() {', '  if (x) {', '    g();', '}', '', 'void second() {', '  h();', '}')
  const { ok, refused, read } = await start(t, { files: { 'a.c': text } })
  assert.match(await ok('read_symbol', { symbols: 'first' }), /^=== 1:4:a.c[^]*range of first may be wrong/)
  assert.match(await refused('edit_symbol', { file_path: 'a.c', name: 'first', action: 'delete' }), /may be wrong/)
  assert.equal(read('a.c'), text)
  await ok('edit_symbol', { file_path: 'a.c', name: 'second', action: 'delete' })
  assert.equal(read('a.c'), lines('void first() {', '  if (x) {', '    g();', '}'))
})

test("a deletion takes its definition's own marks, and leaves the file's", async (t) => {
  const server = await start(t)
  const deletes = (file, name, cases) =>
    checkEdits(
      server,
      'edit_symbol',
      file,
      cases.map(([before, after]) => [before, { name, action: 'delete' }, after]),
    )
  const licence = '// Copyright 2026 A\n// Use is governed by the LICENSE file.\n'
  await deletes('a.ts', 'f', [
    [`${licence}function f() {}\nlet a\n`, `${licence}let a\n`],
    ['// @ts-nocheck\n// Adds.\nfunction f() {}\nlet a\n', '// @ts-nocheck\nlet a\n'],
    [`${licence}/** Adds. */\nfunction f() {}\nlet a\n`, `${licence}let a\n`],
    ['// eslint-disable-next-line\nfunction f() {}\nlet a\n', 'let a\n'],
  ])
  await deletes('a.rb', 'f', [
    ['# frozen_string_literal: true\nprivate def f\nend\nA = 1\n', '# frozen_string_literal: true\nA = 1\n'],
  ])
  await deletes('a.h', 'Jump', [
    ['class A {\n  UFUNCTION(Exec)\n  void Jump();\n  void Duck();\n};\n', 'class A {\n  void Duck();\n};\n'],
  ])
  await deletes('a.cs', 'Open', [
    ['class A {\n#if OLD\n  [Obsolete]\n#endif\n  void Open() { }\n  int b;\n}\n', 'class A {\n  int b;\n}\n'],
    [
      'class A {\n#if OLD\n  void Open(int a) {\n#else\n  void Open() {\n#endif\n  }\n}\n',
      /part an #if from its #endif/,
    ],
  ])
})

test('valid modern syntax is no new syntax error', async (t) => {
  const { ok } = await start(t)
  const files = {
    'a.py': 'def first[T = int, *U = *tuple[()]](items: list[T]) -> T:\n    return items[0]\n',
    'a.swift': 'func done() {\n  finish(.success(()))\n}\n',
    'a.kt': 'class Pin { val size = 1 }\n',
    'a.cpp': 'API int size() NOEXCEPT { return 1; }\n',
    'a.html': '<script>const user = {{ user }}</script>\n',
  }
  for (const [name, content] of Object.entries(files))
    assert.doesNotMatch(await ok('write_file', { path: name, content }), /syntax error/)
  // The sample of C has a macro for a loop.
  for (const name of fs.readdirSync(fixtures).filter((it) => it !== 'sample.c')) {
    const content = fs.readFileSync(path.join(fixtures, name), 'utf8')
    assert.doesNotMatch(await ok('write_file', { path: name, content }), /syntax error/)
  }
})

test("each SQL dialect's routines are whole", (t) =>
  outlines(t, [
    [
      'my.sql',
      [
        'DELIMITER $$',
        'CREATE DEFINER=`a`@`b` PROCEDURE `pay`()',
        'BEGIN',
        "  SELECT 'it\\'s';",
        'END$$',
        'DELIMITER ;',
        'CREATE TABLE `a` (`id` int, KEY `k` (`id`));',
      ],
      'pay 2-5, a 7-7, id 7-7',
    ],
    [
      'ms.sql',
      ['CREATE PROCEDURE [dbo].[Pay] AS', 'DECLARE @a int;', 'SELECT 1;', 'GO', 'CREATE TABLE :schema.b (c int)'],
      'dbo.Pay 1-3, b 5-5, c 5-5',
    ],
  ]))

test('a language with no parser is looked up by its braces, and one with no scopes is never renamed by a guess', async (t) => {
  const lua = lines('local M = {}', 'function M.log() end', 'M.log()', 'math.log(2)')
  const files = {
    'a.sol': lines('contract Till {', '  function pay() public {', '  }', '}'),
    'a.lua': lua,
    'plot.m': 'function draw()\nend\n',
  }
  const { ok, read, refused } = await start(t, { files })
  assert.match(await ok('read_symbol', { symbols: 'pay' }), /^=== 2:3:a.sol ===[^]*brace matching/)
  assert.match(await refused('read_symbol', { symbols: 'draw' }), /no parser knows the language.*plot\.m/)
  assert.match(
    await ok('rename_symbol', { name: 'M.log', new_name: 'write', leave_rest: true }),
    /Left to you: a\.lua:4/,
  )
  assert.match(read('a.lua'), /math\.log/)
})

test('a block that is left open never takes the next definition with it', async (t) => {
  const [{ call, path: at, read }, lost] = [await start(t), []]
  const shapes = {
    dart: ['', 'void #() {', 'if (x) {', '}', ''],
    zig: ['', 'fn #() void {', 'if (x) {', '}', ''],
    kt: ['', 'fun #() {', 'if (x) {', '}', ''],
    swift: ['', 'func #() {', 'if x {', '}', ''],
    rs: ['', 'fn #() {', 'if x {', '}', ''],
    go: ['package a', 'func #() {', 'if x {', '}', ''],
    php: ['<?php', 'function #() {', 'if ($x) {', '}', ''],
    js: ['', 'function #() {', 'if (x) {', '}', ''],
    ps1: ['', 'function # {', 'if ($x) {', '}', ''],
    sh: ['', '#() {', 'if x; then', '}', ''],
    lua: ['', 'function #()', 'if x then', 'end', ''],
    scala: ['object A {', 'def #() = {', 'if (x) {', '}', '}'],
    ex: ['defmodule A do', 'def #() do', 'if x do', 'end', 'end'],
    rb: ['class A', 'def #()', 'if x', 'end', 'end'],
  }
  for (const [ending, [top, head, open, end, bottom]] of Object.entries(shapes)) {
    const indented = (line) => (bottom ? `  ${line}` : line)
    const second = [head.replace('#', 'second'), '  g();', end].map(indented)
    for (const body of [[`  ${open}`, '    g();', end], ['  g();']]) {
      const first = [head.replace('#', 'first'), ...body].map(indented)
      fs.writeFileSync(at(`a.${ending}`), lines(top, ...first, '', ...second, bottom))
      await call('edit_symbol', { file_path: `a.${ending}`, name: 'first', action: 'delete' })
      if (!read(`a.${ending}`).includes(lines(...second, bottom))) lost.push(`${ending} ${body.length}`)
    }
  }
  assert.deepEqual(lost, [])
})

test('definitions end where their language ends them', (t) =>
  outlines(t, [
    [
      'a.sql',
      [
        'CREATE TABLE a (b int)',
        'INSERT INTO a VALUES (1)',
        'CREATE VIEW v AS',
        'SELECT CASE b',
        'WHEN 1 THEN 2',
        'END FROM a',
        'SELECT 1',
        'IF 1 = 1',
        'BEGIN',
        '  CREATE TABLE c (d int)',
        'END',
      ],
      'a 1-1, b 1-1, v 3-6, c 10-10, d 10-10',
    ],
    ['a.ex', ['def f(1), do: 1', 'def f(a) when a > 1, do: 2', 'def f(a, b), do: 3'], 'f 1-2, f 3-3'],
    ['Dockerfile', ['# escape=`', 'FROM `', '  image AS a', 'WORKDIR C:\\', 'FROM a AS b'], 'a 2-4, b 5-5'],
    ['a.rb', ['LOW, HIGH = 1, 2'], 'LOW 1-1, HIGH 1-1'],
    ['a.ps1', ['#Requires -Version 7', 'function f {}'], 'f 2-2'],
  ]))

test('an Objective-C method is found by its whole selector', async (t) => {
  const text = lines('@implementation A', '- (void)add:(int)a {}', '- (void)add:(int)a to:(id)b {}', '@end')
  const { ok } = await start(t, { files: { 'a.m': text } })
  const found = async (symbols) => headers(await ok('read_symbol', { symbols })).join()
  assert.deepEqual(
    [await found('add:to:'), await found('A.add:'), await found('A.add')],
    ['3:3:a.m', '2:2:a.m', '2:2:a.m,3:3:a.m'],
  )
})

test('a rename changes every head of the definition, and lists each other way to write its name', async (t) => {
  const cases = [
    [
      'a.ex',
      'walk',
      'def walk(1), do: 1\ndef walk(a), do: walk(1)\n',
      'def next(1), do: 1\ndef next(a), do: walk(1)\n',
      '2',
    ],
    [
      'a.tf',
      'size',
      'variable "size" {}\nlocals { a = var.size }\n',
      'variable "next" {}\nlocals { a = var.size }\n',
      '2',
    ],
    [
      'a.sql',
      'orders',
      'CREATE TABLE orders (a int);\nDROP TABLE ORDERS;\n',
      'CREATE TABLE next (a int);\nDROP TABLE ORDERS;\n',
      '2',
    ],
    ['a.ps1', 'Get-Cart', 'function Get-Cart {}\nget-cart\n', 'function next {}\nget-cart\n', '2'],
    [
      'a.m',
      'count',
      '@interface A\n@property int count;\n@end\nvoid f() {\n_count = 1;\n[a setCount:1];\n}\n',
      /int next;/,
      '5,6',
    ],
    [
      'a.rs',
      'open',
      'cfg_if! { if #[cfg(unix)] { fn open() {} } else { fn open() {} } }\nfn f() { open() }\n',
      /^(?![^]*open)/,
      '',
    ],
    [
      'a.html',
      'hi',
      '<script>function hi() {}</script>\n<a onclick="hi()">hi</a>\n<script type="module">{ hi() }</script>\n',
      /function next[^]*{ next\(\) }/,
      '2',
    ],
    [
      'b.html',
      'hi',
      '<script type="module">function hi() {}</script>\n<script type="module">import { hi } from "x"; hi()</script>\n',
      /function next[^]*{ hi }.*hi\(\)/,
      '',
    ],
  ]
  for (const [file, name, before, after, unknown] of cases) {
    const { ok, call, read } = await start(t, { files: { [file]: before } })
    const { text: reply, isError } = await call('rename_symbol', { name, new_name: 'next' })
    if (isError) await ok('rename_symbol', { name, new_name: 'next', leave_rest: true })
    assert[typeof after === 'string' ? 'equal' : 'match'](read(file), after)
    assert.equal(
      [...reply.matchAll(/^\w\.\w+:(\d+): /gm)]
        .map(([, line]) => line)
        .toSorted()
        .join(),
      unknown,
      reply,
    )
  }
})

test("Astro's frontmatter and its scripts have separate names, and so have two pages", async (t) => {
  const page = (first, second) => `---\nconst ${first} = 1\n---\n<script>const ${second} = 2; use(${second})</script>\n`
  const html = '<script>function hi() {}\nhi()</script>\n'
  const { ok, read } = await start(t, { files: { 'a.astro': page('size', 'size'), 'a.html': html, 'b.html': html } })
  await ok('rename_symbol', { name: 'size', new_name: 'next', at: 'a.astro:2' })
  await ok('rename_symbol', { name: 'hi', new_name: 'greet', file_path: 'a.html' })
  assert.deepEqual(['a.astro', 'a.html', 'b.html'].map(read), [
    page('next', 'size'),
    html.replaceAll('hi', 'greet'),
    html,
  ])
})

test('a name in backticks is found without them', async (t) => {
  const { ok } = await start(t, { files: { 'a.swift': 'class A {\n  func `protocol`() {}\n}\n' } })
  for (const symbols of ['protocol', 'A.protocol', '`protocol`'])
    assert.deepEqual(headers(await ok('read_symbol', { symbols })), ['2:2:a.swift'])
})
