// An answer is whole, has nothing twice, and is the same in a large tree as in a small one.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { eventually, headers, isWine, rows, start } from './helpers.mjs'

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

test("a log's last error leads to the function that it names, however it is worded", async (t) => {
  const others = many(30, (at) => `def open_connection_${at}(worker, socket):\n    return socket.read(buffer)\n`)
  const { ok } = await start(t, { files: { 'net.py': others.join(''), 'a.py': 'def tidy_up():\n    assert 0\n' } })
  const noise = many(3, (at) => `12:00:0${at} INFO worker opened connection and read buffer from socket\n`).join('')
  for (const end of [
    'AssertionError in tidy_up()',
    '12:00:04 ERROR tidy_up() gave up\n12:00:05 INFO bye',
    'tidy_up() hung',
    'undefined reference to `tidy_up`\ncollect2: error: ld returned 1 exit status\nmake: *** Error 1',
  ])
    assert.equal(headers(await ok('find_code', { query: noise + end }))[0], '1:2:a.py', end)
})

test('a large tree gives the definitions and the pages that a small one would', async (t) => {
  if (isWine) return t.skip('Wine opens files so slowly that the calls would run out of time')
  const files = Object.fromEntries(
    many(12_050, (at) => [`d${at % 7}${at % 2 ? '-x' : ''}/${at}.js`, `let common${at}\n`]),
  )
  const { ok } = await start(t, {
    files: { ...files, 'a.pdf': '%PDF-1.4\n\0', 'z.js': 'export const IDLE_TIMEOUT = "qzj"\n' },
  })
  assert.match(await ok('find_code', { query: 'idle timeout' }), /IDLE_TIMEOUT/)
  await eventually(async () => /At least/.test(await ok('search_code', { pattern: 'common' })))
  assert.match(await ok('search_code', { pattern: 'common' }), /Passed over at least 1 document, such as a.pdf/)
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
      'd.py': 'def mark(f): return f\nclass run:\n  @mark\n  def go(self): pass\n',
      'm.py': 'def leaf(): pass\ndef holder(): return [leaf]\n',
      'test_m.py': 'from m import holder, leaf\ndef test_holds(): holder()\ndef test_calls(): leaf()\n',
    },
  })
  const related = (name) => ok('read_symbol', { symbols: [name], related: true })
  for (const name of ['boot', 'wrap', 'Pick']) assert.match(section(await related(name), 'Callers'), /:\d run/)
  assert.match(section(await related('mark'), 'Callers'), /d.py:3/)
  assert.match(await related('leaf'), /test_calls\n.*test_holds \[not by calls alone\]/)
})

test("related finds a constructor's callers, and tells overloads apart", async (t) => {
  const { ok } = await start(t, {
    files: {
      'J.java': `class J {
  J() { this(1); }
  J(int x) {}
  void put(int x) {}
  void put(String s, int n) {}
  void one() { put(1); new J(); }
  void two() { put("a, b", 2); new J(2); }
}
class Sub extends J { Sub() { super(2); } }
`,
      'x.cs': `class Ba {
  public Ba(int a) {}
  void Put(int a) {}
  void Put(int a, int b, int c = 0) {}
  void Two() { Put(1, 2); }
}
class De : Ba { De() : base(1) {} }
`,
      'w.cpp': `struct W {
  W(int a) {}
  void draw(int a) {}
  void draw(int a, int b) {}
};
W other(W given) { return given; }
void make() { W w(1); w.draw(1, 2); }
`,
      'p.cpp': `struct P {
  P() {}
  P(int a) {}
  void put(int a) {}
  void put(const char* a) {}
};
struct Q : P {};
void use() { P p(3); p.put("a"); }
`,
      'k.kt': 'class K(val a: Int) {\n  constructor() : this(1)\n}\nfun make(k: K) = K()\nfun one() = K(1)\n',
      'i.py': 'class Y:\n  def __init__(self): pass\nclass W(Y): pass\ndef make(): W()\n',
      's.swift': 'func move(to a: Int) {}\nfunc move(by a: Int) {}\nfunc step() { move(by: 1) }\n',
      'r.rb': `class Cart
  def initialize(a); end
  def total; end
  def total=(v); end
  def self.total; end
  def read; total; end
  def write; self.total = 4; end
  def self.sum; total; end
end
class Big < Cart
  def total; super + 1; end
end
def make; Cart.new(1); end
class Cart
  class << self
    def mean; total; end
  end
end
`,
      'e.py': 'def tidy(x): pass\ndef warn(): raise ValueError("call tidy(x) first")\n',
    },
  })
  const related = (place) => ok('read_symbol', { symbols: [place], related: true })
  const lines = async (place, title = 'Callers') =>
    (section(await related(place), title).match(/(?<=^\w+\.\w+:)\d+( \S+ \[by)?/gm) ?? []).toSorted().join()
  const callers = {
    'J.java:2': '6',
    'J.java:3': '2,7,9',
    'J.java:4': '6',
    'J.java:5': '7',
    'x.cs:2': '7',
    'x.cs:3': '',
    'x.cs:4': '5',
    'w.cpp:2': '7',
    'w.cpp:3': '',
    's.swift:1': '',
    's.swift:2': '3',
    'r.rb:2': '13',
    'r.rb:3': '11,6',
    'r.rb:4': '7',
    'r.rb:5': '16,8',
    'e.py:1': '',
    'p.cpp:2': '',
    'p.cpp:3': '8',
    'k.kt:2': '4',
    'i.py:2': '4',
  }
  const found = await Promise.all(Object.keys(callers).map(async (place) => [place, await lines(place)]))
  assert.deepEqual(Object.fromEntries(found), callers)
  assert.deepEqual([await lines('w.cpp:7', 'It calls'), await lines('s.swift:3', 'It calls')], ['4', '2'])
  assert.equal(await lines('p.cpp:8', 'It calls'), '4 P.put [by,5 P.put [by')
  assert.doesNotMatch(await related('J.java:3'), /It calls|Overrides/)
})

test('related knows the other ways to call a constructor, and what no call names', async (t) => {
  const { ok } = await start(t, {
    files: {
      'a.swift': `class Cart {
  init(n: Int) {}
  convenience init(name: String) { self.init(n: 1) }
  deinit { log() }
}
extension Cart {
  convenience init(json: String) { self.init(name: json) }
}
class Big: Cart { init() { super.init(n: 3) } }
func one() { _ = Cart.init(n: 1) }
func two() { _ = Cart(json: "") }
func log() {}
func same(c: Cart) -> Cart { c }
`,
      'a.php': `<?php
namespace Shop;
class Cart {
  function __construct() {}
  static function make() { return new self(); }
  function __get($name) {}
}
function full() { return new \\Shop\\Cart; }
`,
      'a.cs': `class Cart {
  static Cart() {}
  Cart() {}
  ~Cart() {}
  object One() { return new Cart(); }
  object Many() { return new Cart[3]; }
}
static class More {
  static void Put(this Cart c) {}
  static void Put(this Cart c, int a, int b) {}
}
`,
      'a.cpp': `struct Cart { Cart(); ~Cart(); void put(int a); void put(); };
Cart::Cart() {}
Cart::~Cart() {}
void Cart::put(int a) {}
void Cart::put() {}
void make() { new Cart; }
void end(Cart* c) { c->~Cart(); }
void one(Cart& c) { c.put(1); }
`,
      'A.java': `class A {
  void put(Object o) {}
  void put(String s) {}
  void joined(String s) { put("a" + s); }
  void asked(String s) { put("a".equals(s)); }
  java.util.function.Consumer<String> later() { return this::put; }
}
`,
      'G.java': `class G<T> {
  G() {}
  G(Object a) {}
  static final G<String> ONE = new G<>(null);
  static Object later() { return (java.util.function.Supplier<G<?>>) G::new; }
}
`,
      'a.kt': 'class K {\n  operator fun get(i: Int) = i\n}\n',
      'a.py': 'class P:\n  def __len__(self): pass\n',
      'a.rb': 'class R\n  def [](i); end\nend\n',
    },
  })
  const related = (place) => ok('read_symbol', { symbols: [place], related: true })
  const sure = async (place) =>
    (section(await related(place), 'Callers').match(/(?<=^\w+\.\w+:)\d+(?= \S+:)/gm) ?? [])
      .map(Number)
      .toSorted((a, b) => a - b)
  const callers = {
    'a.swift:2': [3, 9, 10],
    'a.swift:3': [7],
    'a.swift:7': [11],
    'a.php:4': [5, 8],
    'a.cs:3': [5],
    'a.cpp:2': [6],
    'a.cpp:4': [8],
    'a.cpp:5': [],
    'A.java:3': [4],
    'G.java:2': [],
    'G.java:3': [4],
  }
  const found = await Promise.all(Object.keys(callers).map(async (place) => [place, await sure(place)]))
  assert.deepEqual(Object.fromEntries(found), callers)
  for (const place of ['a.swift:4', 'a.php:6', 'a.cs:2', 'a.cs:4', 'a.cpp:3', 'a.kt:2', 'a.py:2', 'a.rb:2']) {
    const reply = await related(place)
    assert.match(reply, /may be called without its name/, place)
    assert.doesNotMatch(reply, /--- Callers/, place)
  }
  assert.match(section(await related('a.swift:4'), 'It calls'), /a.swift:12 log/)
  assert.doesNotMatch(await related('a.cs:9'), /Overrides/)
  assert.match(section(await related('A.java:2'), 'Named without'), /A.java:6 A.later \[by name only/)
  assert.match(section(await related('G.java:2'), 'Named without'), /G.java:5 G.later \[by name only/)
  assert.doesNotMatch(await related('a.swift:2'), /same|by name only/)
})

test('a frame from another machine finds its file, unless several fit', async (t) => {
  const { ok, refused } = await start(t, {
    files: {
      'src/org/shop/Cart.java': 'class Cart {\n  void add() {}\n}\n',
      'src/org/old/Cart.java': '',
      'lib/cart.rb': 'def add\nend\n',
      'kt/Main.kt': 'package com.k\nfun main() {}\n',
      'src/lib.rs': 'fn a() {}\n',
      'server.go': 'func a() {}\n',
    },
  })
  const frames = ['at org.shop.Cart.add(Cart.java:2)', "/app/lib/cart.rb:1:in `add'"]
  assert.deepEqual(headers(await ok('read_symbol', { symbols: frames })), [
    '2:2:src/org/shop/Cart.java',
    '1:2:lib/cart.rb',
  ])
  assert.match(await refused('read_symbol', { symbols: ['Cart.java:2'] }), /may be any of: src.org.old/)
  assert.match(await ok('read_symbol', { symbols: [frames[1]] }), /was taken for lib.cart.rb/)
  const own = ['at com.k.MainKt.main(Main.kt:2)', '/go/src/app/server.go:1']
  assert.deepEqual(headers(await ok('read_symbol', { symbols: own })), ['2:2:kt/Main.kt', '1:1:server.go'])
  for (const frame of [
    '/app/other/cart.rb:1',
    '/usr/gems/shop-1.0/lib/cart.rb:1',
    'at com.other.MainKt.main(Main.kt:2)',
    'at java.desktop/javax.shop.Cart.add(Cart.java:2)',
    '/usr/local/cargo/registry/src/index/serde-1.0.0/src/lib.rs:1:5',
    '/opt/homebrew/Cellar/go/1.22.1/libexec/src/net/http/server.go:1',
    'example.test/rpc@v1.2.3/server.go:1',
  ])
    assert.match(await refused('read_symbol', { symbols: [frame] }), /not found/)
})

test("a PowerShell function's rename leaves a variable of its name", async (t) => {
  const { ok, read } = await start(t, { files: { 'a.ps1': 'function Foo { 1 }\n"$Foo $(Foo)"\n$script:Foo = 2\n' } })
  await ok('rename_symbol', { name: 'Foo', new_name: 'Bar', also: ['a.ps1:2'] })
  assert.equal(read('a.ps1'), 'function Bar { 1 }\n"$Foo $(Bar)"\n$script:Foo = 2\n')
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
  assert.equal(await lines('DOIT'), '2,4')
  await ok('rename_symbol', { name: 'Foo', new_name: 'Bar' })
  assert.ok((await ok('read_file', { path: 'a.php' })).includes(source.replace(/foo/gi, 'Bar').trim()))
})

test("PHP's case is ignored in overrides and in qualified names too", async (t) => {
  const files = {
    'a.php': '<?php\nnamespace Shop;\nclass Cart { function addItem() {} }\nfunction logIt() {}\n',
    'b.php': `<?php
class Big extends \\shop\\CART { function additem() {} }
function a(Big $big) { $big->ADDITEM(); }
function b() { \\Shop\\LOGIT(); }
function c() { \\Other\\logit(); return new \\Other\\cart(); }
`,
  }
  const { ok } = await start(t, { files })
  const places = async (symbol) =>
    rows(await ok('find_references', { symbol }))
      .map((row) => row.split(' ')[0])
      .toSorted()
      .join()
  assert.deepEqual(await Promise.all(['Cart', 'Cart.addItem', 'logIt'].map(places)), [
    'a.php:3,b.php:2',
    'a.php:3,b.php:2,b.php:3',
    'a.php:4,b.php:4',
  ])
})

test('a PHP rename follows names that are relative to a namespace, and doubts callables in strings', async (t) => {
  const uses = (name) => `<?php
namespace App;
use App\\Package as P;
use Other\\Store;
function make() { return [new Package\\${name}(), new P\\${name}(), new namespace\\Package\\${name}(), new Store\\Locker()]; }
`
  const methods = ['own', 'named', 'joined', 'plain'].map((name) => `function ${name}() {}`).join(' ')
  const { ok, refused, read } = await start(t, {
    files: {
      'Locker.php': `<?php\nnamespace App\\Package;\nclass Locker { ${methods} }\nfunction compare() {}\n`,
      'Store.php': '<?php\nnamespace App\\Store;\nclass Locker {}\n',
      'make.php': uses('Locker'),
      'hooks.php': `<?php
on(array($this, 'own'));
on([__CLASS__, 'named']);
on('Job::joined');
usort($all, 'compare');
on(['bold', 'plain']);
`,
    },
  })
  await ok('rename_symbol', { name: 'Locker', file_path: 'Locker.php', new_name: 'Safe' })
  assert.equal(read('make.php'), uses('Safe'))
  for (const [at, name] of ['own', 'named', 'joined', 'compare'].entries())
    assert.match(await refused('rename_symbol', { name, new_name: 'other' }), new RegExp(`hooks.php:${at + 2}`))
  await ok('rename_symbol', { name: 'plain', new_name: 'other' })
})

test("references follow a language's rule of case, and Terraform's qualifiers", async (t) => {
  const { ok } = await start(t, {
    files: {
      'a.sql': 'create table Orders (a int);\nselect * from ORDERS;\n',
      'a.js': 'let ORDERS\n',
      'a.ps1': '$Size = 1\n"is $size"\n"size"\n\'$size\'\n"${script:SIZE}"\n',
      'net/b.tf': 'variable "cidr" {}\nlocals {\n  a = var.cidr\n}\n',
      'b.tf': 'variable "cidr" {}\n',
      'a.tf': 'variable "zone" {}\nlocals {\n  zone = var.zone\n}\noutput "a" {\n  value = local.zone\n}\n',
    },
  })
  const places = async (symbol, at) => rows(await ok('find_references', { symbol, at })).map((row) => row.split(' ')[0])
  assert.deepEqual((await places('Size')).toSorted(), ['a.ps1:1', 'a.ps1:2', 'a.ps1:5'])
  assert.deepEqual(await places('$Size'), ['a.ps1:1', 'a.ps1:2'])
  assert.deepEqual(await places('var.cidr', 'net/b.tf:3'), ['net/b.tf:1', 'net/b.tf:3'])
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
      'a.h': '#if !defined(A_H) /* guard */\n// why\n#define A_H 1\n#ifndef SIZE\n#define SIZE 8\n#endif\n#endif\n',
      'b.py': 'if True:\n    LIMIT = 1\nif __name__ == "__main__":\n    demo = 2\n',
    },
  })
  assert.deepEqual(rows(await ok('structure', {})).toSorted(), ['a.h: SIZE', 'b.py: LIMIT'])
})
