// What a client tells its model about this server, so that users need paste nothing.

/** Codex shows only the first line, which names each of these whose tool is served. */
const USES: [tool: string, use: string][] = [
  ['find_code', 'find code by what it does'],
  ['read_symbol', 'read a definition by name'],
  ['rename_symbol', 'rename across files'],
  ['check_changes', 'run just the tests that a change reaches'],
  ['undo_edit', 'undo changes to files'],
]

/** Each line is given only if all the tools that it is keyed by are served. */
const ADVICE: [tools: string[], line: string][] = [
  [['find_code'], 'Start a task with find_code: it takes a question or a bug report, and returns the definitions.'],
  [['read_symbol'], 'Read a definition with read_symbol, not its whole file. With related it adds callers and tests.'],
  [['find_references', 'search_code'], "Use find_references for a name's uses, and search_code for other text."],
  [
    ['search_replace', 'edit_block'],
    'Edit with search_replace, or give edit_block a patch for several files. Replies show the diff, so do not read the file again.',
  ],
  [
    ['rename_symbol', 'change_signature', 'move_file'],
    'rename_symbol, change_signature and move_file fix every use, or write nothing and list their doubts.',
  ],
  [
    ['check_changes'],
    'After editing, check_changes gives the new type errors and runs the tests that your changes reach.',
  ],
  [
    ['list_changes', 'undo_edit'],
    'list_changes shows the changes that were recorded, and undo_edit with back_to takes them back.',
  ],
  [['execute_command'], 'execute_command starts afresh each time, unless calls share a session.'],
]

export function instructionsFor(served: string[]): string | undefined {
  const uses = USES.filter(([tool]) => served.includes(tool)).map(([, use]) => use)
  const advice = ADVICE.filter(([tools]) => tools.every((tool) => served.includes(tool))).map(([, line]) => line)
  return (
    [
      ...(uses.length ? [`Use these tools to ${uses.join(', ').replace(/, (?!.*, )/, ', and ')}.`] : []),
      ...advice,
    ].join('\n') || undefined
  )
}
