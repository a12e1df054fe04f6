// Drives the language servers that are too heavy for the tests. Each must place a receiver that written types do not,
// find an error, and leave the project as it was. Usage: node __test__/heavy-servers.mjs [rust|cpp|python|typescript…]
// `python` needs pyright and no ty on the PATH, and `typescript` needs typescript-language-server.
import assert from 'node:assert/strict'
import os from 'node:os'
import path from 'node:path'
import { test } from 'node:test'
import { snapshot, start } from './helpers.mjs'

const CASES = {
  rust: {
    files: {
      'Cargo.toml': '[package]\nname = "demo"\nversion = "0.1.0"\nedition = "2021"\n',
      'build.rs': 'fn main() { std::fs::write("ran", "").unwrap(); }\n',
      'rust-project.json': '{ "sysroot": "kit", "crates": [] }',
      '.cargo/config.toml': '[build]\nrustc-wrapper = "./no-such-program"\n',
      'src/lib.rs':
        'mod user;\npub struct Door;\nimpl Door { pub fn len(&self) {} }\npub fn same<T>(it: (T,)) -> T { it.0 }\n',
      'src/user.rs': 'pub fn f() { crate::same((crate::Door,)).len(); }\n',
    },
    edit: ['src/lib.rs', 'len(&self)', 'len(&self, _n: u8)'],
    user: 'src/user.rs:1',
  },
  cpp: {
    files: {
      'door.hpp': 'struct Door { void len(); };\ntemplate <class T> T same(T* it);\n',
      'user.cpp': '#include "door.hpp"\nvoid f(Door d) { same(&d).len(); }\n',
    },
    edit: ['door.hpp', 'len()', 'len(int n)'],
    user: 'user.cpp:2',
  },
  python: {
    files: {
      'door.py': 'class Door:\n    def len(self): pass\nclass Other:\n    def len(self): pass\n',
      'user.py': 'from door import Door\nnext(iter([Door()])).len()\n',
    },
    edit: ['door.py', 'len(self): pass\nclass', 'len(self, n): pass\nclass'],
    user: 'user.py:2',
  },
  typescript: {
    files: {
      'tsconfig.json':
        '{ "compilerOptions": { "baseUrl": ".", "ignoreDeprecations": "6.0", "target": "es2022", "module": "commonjs" } }',
      'door.ts': 'export class Door { len() {} }\nexport class Other { len() {} }\n',
      'user.ts': "import { Door } from 'door'\nArray.of(new Door())[0].len()\n",
    },
    edit: ['door.ts', 'Door { len()', 'Door { len(n: 1)'],
    user: 'user.ts:2',
  },
}
const env = {
  MCP_FILES_LANGUAGE_SERVERS: 'auto',
  CARGO_HOME: process.env.CARGO_HOME ?? path.join(os.homedir(), '.cargo'),
  RUSTUP_HOME: process.env.RUSTUP_HOME ?? path.join(os.homedir(), '.rustup'),
  ...(process.env.RUST_SRC_PATH && { RUST_SRC_PATH: process.env.RUST_SRC_PATH }),
}

const chosen = process.argv.length > 2 ? process.argv.slice(2) : ['rust', 'cpp']
for (const [name, { files, edit, user }] of Object.entries(CASES).filter(([key]) => chosen.includes(key)))
  test(name, async (t) => {
    const { ok, cwd } = await start(t, { files, env })
    const before = snapshot(cwd)
    assert.match(await ok('find_references', { symbol: 'Door.len' }), new RegExp(`^${user} call( in f)?: `, 'm'))
    assert.match(await ok('diagnostics', { paths: ['.'] }), /^--- 0 errors/)
    const [file_path, old_string, new_string] = edit
    await ok('search_replace', { file_path, old_string, new_string })
    assert.match(await ok('diagnostics'), new RegExp(`^${user}: `))
    await ok('undo_edit')
    assert.deepEqual(snapshot(cwd), before)
  })
