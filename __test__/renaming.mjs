import assert from 'node:assert/strict'
import { snapshot, start } from './helpers.mjs'

/**
 * In `files`, `«a»` must become the new name, `«a|b»` is `a` that must become `b`, and `‹a›` must be in doubt, and stay with
 * `leave_rest`. All else must stay unlisted. `moved` maps the files that must move to their new names.
 */
export async function renames(t, input, files, { moved = {}, env } = {}) {
  const version = (pick) =>
    Object.entries(files).map(([name, text]) => [name, text.replace(/[‹›]/g, '').replace(/«(.*?)(?:\|(.*?))?»/g, pick)])
  const { ok, refused, cwd, read } = await start(t, { files: Object.fromEntries(version((_, old) => old)), env })
  const before = snapshot(cwd)
  const unknown = Object.entries(files).flatMap(([name, text]) =>
    text.split('\n').flatMap((line, index) => (line.includes('‹') ? `${name}:${index + 1}` : [])),
  )
  const refusal = unknown.length > 0 ? await refused('rename_symbol', input) : ''
  assert.deepEqual(refusal.match(/^[^-+ ][^:\n]*:\d+(?=: )/gm)?.toSorted() ?? [], unknown.toSorted())
  assert.deepEqual(snapshot(cwd), before)
  const reply = await ok('rename_symbol', { ...input, leave_rest: unknown.length > 0 })
  for (const [name, text] of version((_, _old, becomes) => becomes ?? input.new_name))
    assert.equal(read(moved[name] ?? name), text)
  await ok('undo_edit')
  assert.deepEqual(snapshot(cwd), before)
  return refusal + reply
}
