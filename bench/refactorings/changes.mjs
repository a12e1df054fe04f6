// Picks the refactorings to make in a package, evenly spread and with no help from the server.
import fs from 'node:fs'
import path from 'node:path'
import { exec, filesIn, sample } from '../corpora.mjs'

/** @typedef {import('./packages.mjs').Language} Language */
/** @typedef {{ name: string, owner?: string, file: string, line: number }} Name */
/** @typedef {{ tool: string, file: string, input: Record<string, unknown> }} Change */

/** Names that a language or its library dictates, and that nobody would change. */
const DICTATED =
  /^(__\w+__|constructor|toString|hashCode|equals|compareTo|main|init|fmt|eq|cmp|partial_cmp|hash|from|from_str|default|drop|deref|String|Error)$/
const NOT_PRODUCT = /(^|[/_])(tests?|examples?|bench(es|marks?)?|docs|setup|build)\b/

/** @type {(root: string, language: Language, kind: 'members' | 'exported') => Name[]} */
function namesIn(root, language, kind) {
  const tags = exec(
    root,
    'ctags',
    '-R',
    '--output-format=json',
    '--fields=+n',
    '--quiet',
    '--exclude=test',
    `--languages=${language.ctags}`,
    '-f',
    '-',
    '.',
  )
  const isMember = (/** @type {{ scopeKind?: string }} */ tag) =>
    /^(class|struct|interface|implementation|type|enum)$/.test(tag.scopeKind ?? '')
  // In JavaScript and TypeScript, Ctags takes some locals for members and exports.
  const head =
    kind === 'members'
      ? /^\/\^(?: {2,4}(?:[a-z]+ )*|\w+\.prototype\.)(\w+)[?!]?(?: ?[(<:]| =)/
      : /^\/\^(?:[a-z]+ )+(\w+)/
  return tags
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))
    .filter(
      (tag) =>
        !language.ctags.endsWith('Script') ||
        (head.exec(tag.pattern)?.[1] === tag.name && !tag.pattern.includes('require(')),
    )
    .filter(
      (tag) =>
        language[kind].split(' ').includes(tag.kind) &&
        (kind === 'members' ? isMember(tag) : !tag.scope || tag.scopeKind === 'package'),
    )
    .map((tag) => ({
      name: tag.name,
      owner: isMember(tag) && !tag.scope.endsWith('exports') ? tag.scope.split(/\.|::/).at(-1) : undefined,
      file: path.normalize(tag.path),
      line: tag.line,
    }))
    .filter(
      ({ name, owner, file }) =>
        /^\w+$/.test(name + (owner ?? '')) && name !== owner && !DICTATED.test(name) && !NOT_PRODUCT.test(file),
    )
    .toSorted((one, other) => one.file.localeCompare(other.file, 'en') || one.line - other.line)
}

/** @type {(it: Name) => { name: string, file_path: string, at: string }} */
const target = ({ name, owner, file, line }) => ({
  name: owner ? `${owner}.${name}` : name,
  file_path: file,
  at: `${file}:${line}`,
})

/** The parameters that are declared after a name, less a receiver. @type {(root: string, it: Name) => string[] | undefined} */
function parametersOf(root, { name, file, line }) {
  const text = fs
    .readFileSync(path.join(root, file), 'utf8')
    .split('\n')
    .slice(line - 1)
    .join('\n')
  const opening = new RegExp(`^.*?\\b${name}(?:<[^(\\n]*>)? ?\\(`).exec(text)
  if (!opening || /^\s*class /.test(opening[0])) return undefined
  let [depth, current, parameters] = [0, '', /** @type {string[]} */ ([])]
  for (const [token] of text.slice(opening[0].length).matchAll(/[=-]>|"[^"\n]*"|(?:#|\/\/).*|[^]/g)) {
    depth += Number('([{<'.includes(token)) - Number(')]}>'.includes(token))
    if (depth < 0 || (depth === 0 && token === ',')) {
      parameters.push(current.trim().replace(/\s+/g, ' '))
      current = ''
    } else if (!/^(#|\/\/)/.test(token)) current += token
    if (depth < 0) break
  }
  return parameters.filter((it) => it && (file.endsWith('.go') || !/^(&(?:'\w+ )?)?(mut )?(self|this|cls$)\b/.test(it)))
}

/** Every other one swaps two parameters where it can. The rest get a new first one, which every call must pass. @type {(root: string, language: Language, names: Name[], count: number) => Change[]} */
function signatures(root, { added, ctags }, names, count) {
  // Parameters are matched by name, and a Go interface may give only their types.
  const functions = names.filter((it) =>
    parametersOf(root, it)
      ?.at(-1)
      ?.includes(ctags === 'Go' ? ' ' : ''),
  )
  return sample(functions, count).map((it, index) => {
    const [first = '', second = '', ...rest] = parametersOf(root, it) ?? []
    const canSwap =
      index % 2 === 0 && second && !/[=*?/]|\.\.\./.test(first + second) && first.includes(' ') === second.includes(' ')
    const change = canSwap
      ? { parameters: [second, first, ...rest] }
      : { parameters: [added, first, second, ...rest].filter(Boolean), values: [`${/_?added/.exec(added)}=0`] }
    return { tool: 'change_signature', file: it.file, input: { ...target(it), ...change } }
  })
}

/** @type {(root: string, language: Language, count: number) => Change[]} */
function moves(root, { files, movable, ctags }, count) {
  const sources = filesIn(root, files).filter((file) => !NOT_PRODUCT.test(file))
  // A Go file's folder is its package, and a Java file's name is its class.
  const elsewhere = (/** @type {string} */ file) =>
    path.join(
      path.dirname(file),
      ['Go', 'Rust'].includes(ctags) ? '' : 'moved',
      `${ctags === 'Java' ? '' : 'new_'}${path.basename(file)}`,
    )
  const definitions = sources.flatMap((file) =>
    movable
      ? [...fs.readFileSync(path.join(root, file), 'utf8').matchAll(movable)].map(([, name]) => ({ file, name }))
      : [],
  )
  const ofFiles = sample(sources, movable ? count / 2 : count)
  return [
    ...ofFiles.map((file) => ({ tool: 'move_file', file, input: { source: file, destination: elsewhere(file) } })),
    ...sample(definitions, count - ofFiles.length).map(({ file, name }, index) => {
      const to = index % 2 === 0 ? elsewhere(file) : sources[(sources.indexOf(file) + 1) % sources.length]
      return { tool: 'edit_symbol', file, input: { file_path: file, name, action: 'move', to } }
    }),
  ]
}

/** @type {(root: string, language: Language, count: number) => Record<string, Change[]>} `count` is for each kind */
export function changesIn(root, language, count) {
  const [members, exported] = [namesIn(root, language, 'members'), namesIn(root, language, 'exported')]
  const isShared = (/** @type {Name} */ { name, owner }) =>
    members.some((other) => other.name === name && other.owner !== owner)
  // A third are members whose name another type has too.
  const renamed = [members.filter(isShared), members.filter((it) => !isShared(it)), exported].flatMap((names) =>
    sample(names, Math.ceil(count / 3)),
  )
  return {
    renames: renamed.map((it) => ({
      tool: 'rename_symbol',
      file: it.file,
      input: { ...target(it), new_name: it.name + language.ending },
    })),
    moves: moves(root, language, count),
    signatures: signatures(root, language, [...members, ...exported], count),
  }
}
