// The real packages that are refactored, and how each language's names and parameters are written.
import { cargoTest, goTest, javac, nodeTest, pytest, vitest } from './judges.mjs'

/**
 * `members` and `exported` are kinds of Universal Ctags. `added` is a new parameter, and `movable` finds the
 * definitions that `edit_symbol` can move.
 * @typedef {{ ctags: string, files: RegExp, members: string, exported: string, ending: string, added: string, movable?: RegExp }} Language
 */

/** @type {Language} */
const TYPESCRIPT = {
  ctags: 'TypeScript',
  files: /(?<!\.d)\.ts$/,
  members: 'method property',
  exported: 'function class interface alias enum constant',
  ending: 'Renamed',
  added: 'added: number',
  movable: /^(?:export )?(?:abstract |async )?(?:const|function|class|interface|type|enum) (\w+)/gm,
}
/** @type {Language} */
const JAVASCRIPT = {
  ctags: 'JavaScript',
  files: /\.js$/,
  members: 'method getter',
  exported: 'function class constant',
  ending: 'Renamed',
  added: 'added',
  movable: /^(?:async )?(?:function|class) (\w+)/gm,
}
/** @type {Language} */
const PYTHON = {
  ctags: 'Python',
  files: /(?<!__)\.py$/,
  members: 'member variable',
  exported: 'function class',
  ending: '_renamed',
  added: 'added: int',
  movable: /^(?:def|class) (\w+)/gm,
}
/** @type {Language} */
const GO = {
  ctags: 'Go',
  files: /\.go$/,
  members: 'func member methodSpec',
  exported: 'func struct interface const var',
  ending: 'Renamed',
  added: 'added int',
}
/** @type {Language} */
const RUST = {
  ctags: 'Rust',
  files: /^src.*(?<!lib|mod|main)\.rs$/,
  members: 'method field',
  exported: 'function struct enum interface module',
  ending: '_renamed',
  added: '_added: u8',
}
/** @type {Language} */
const JAVA = {
  ctags: 'Java',
  files: /(?<!-info)\.java$/,
  members: 'method field',
  exported: 'class interface enum',
  ending: 'Renamed',
  added: 'int added',
}

/** @type {(name: string, module: string) => string} */
const go = (name, module) => `deb golang-github-${name}-dev usr/share/gocode/src/github.com/${module}`

/** @type {Record<string, { spec: string, language: Language, judge: import('./judges.mjs').Judge }>} */
export const PACKAGES = {
  zod: { spec: 'npm zod@3.25.76 src/v3', language: TYPESCRIPT, judge: vitest() },
  'find-my-way': {
    spec: 'npm find-my-way@9.3.0',
    language: JAVASCRIPT,
    judge: nodeTest('fast-deep-equal@3', 'fast-querystring@1', 'safe-regex2@5', 'rfdc@1', 'proxyquire@2'),
  },
  click: { spec: 'sdist click==8.1.7', language: PYTHON, judge: pytest() },
  jinja2: { spec: 'sdist jinja2==3.1.4', language: PYTHON, judge: pytest('markupsafe', 'trio') },
  goldmark: { spec: go('yuin-goldmark', 'yuin/goldmark'), language: GO, judge: goTest },
  semver: { spec: 'crate semver@1.0.23', language: RUST, judge: cargoTest },
  httpserver: { spec: 'deb openjdk-17-source jdk.httpserver', language: JAVA, judge: javac },
  // These were chosen after the refactorings were written.
  'fast-json-stringify': {
    spec: 'npm fast-json-stringify@6.1.1',
    language: JAVASCRIPT,
    judge: nodeTest(
      '@fastify/merge-json-schemas@0.2',
      'ajv@8',
      'ajv-formats@3',
      'fast-uri@3',
      'json-schema-ref-resolver@3',
      'rfdc@1',
      'is-my-json-valid@2',
      '@sinclair/typebox@0.34',
      'webpack@5',
    ),
  },
  cookiecutter: {
    spec: 'sdist cookiecutter==2.6.0',
    language: PYTHON,
    judge: pytest(
      'pytest-mock',
      'freezegun',
      'binaryornot==0.4.4',
      'jinja2',
      'click==8.1.7',
      'pyyaml',
      'python-slugify',
      'requests',
      'arrow',
      'rich',
    ),
  },
  flask: {
    spec: 'sdist flask==3.0.3',
    language: PYTHON,
    judge: pytest('werkzeug==3.0.4', 'jinja2', 'itsdangerous', 'click==8.1.7', 'blinker', 'asgiref', 'python-dotenv'),
  },
  pflag: { spec: go('spf13-pflag', 'spf13/pflag'), language: GO, judge: goTest },
  mux: { spec: go('gorilla-mux', 'gorilla/mux'), language: GO, judge: goTest },
  xmlparser: { spec: 'crate xmlparser@0.13.6', language: RUST, judge: cargoTest },
  jdeps: { spec: 'deb openjdk-17-source jdk.jdeps', language: JAVA, judge: javac },
}
