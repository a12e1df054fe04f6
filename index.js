// Generated from the tool registry by "npm run generate".
const { Workspace, functions } = require('./dist/api.js').createApi([
  'read_symbol',
  'symbol_body',
  'structure',
  'skeleton',
  'imports',
  'find_references',
  'search_code',
  'diagnostics',
  'find_code',
  'import_symbol',
  'search_replace',
  'insert_text',
  'edit_block',
  'edit_symbol',
  'replace_in_files',
  'rename_symbol',
  'change_signature',
  'undo_edit',
  'list_changes',
  'read_file',
  'read_multiple_files',
  'write_file',
  'list_directory',
  'create_directory',
  'get_file_info',
  'move_file',
  'delete_file',
  'search_files',
  'execute_command',
  'read_output',
  'send_input',
  'force_terminate',
  'list_sessions',
  'list_processes',
  'kill_process',
  'block_command',
  'unblock_command',
  'check_changes',
  'os_notification',
  'insert_lines',
  'replace_lines',
  'delete_lines',
  'replace_at_line',
  'smart_replace',
  'create_note',
  'read_note',
  'search_notes',
  'thread_log',
  'thread_read',
  'list_apps',
  'launch_app',
  'gui_action',
  'screenshot',
  'list_tools',
  'reload_tools',
  'get_config',
  'system_info',
  'get_recent_tool_calls',
  'utils_debug',
  'debug_assist',
  'ask_model',
  'web_search',
])

exports.Workspace = Workspace
exports.readSymbol = functions.readSymbol
exports.symbolBody = functions.symbolBody
exports.structure = functions.structure
exports.skeleton = functions.skeleton
exports.imports = functions.imports
exports.findReferences = functions.findReferences
exports.searchCode = functions.searchCode
exports.diagnostics = functions.diagnostics
exports.findCode = functions.findCode
exports.importSymbol = functions.importSymbol
exports.searchReplace = functions.searchReplace
exports.insertText = functions.insertText
exports.editBlock = functions.editBlock
exports.editSymbol = functions.editSymbol
exports.replaceInFiles = functions.replaceInFiles
exports.renameSymbol = functions.renameSymbol
exports.changeSignature = functions.changeSignature
exports.undoEdit = functions.undoEdit
exports.listChanges = functions.listChanges
exports.readFile = functions.readFile
exports.readMultipleFiles = functions.readMultipleFiles
exports.writeFile = functions.writeFile
exports.listDirectory = functions.listDirectory
exports.createDirectory = functions.createDirectory
exports.getFileInfo = functions.getFileInfo
exports.moveFile = functions.moveFile
exports.deleteFile = functions.deleteFile
exports.searchFiles = functions.searchFiles
exports.executeCommand = functions.executeCommand
exports.readOutput = functions.readOutput
exports.sendInput = functions.sendInput
exports.forceTerminate = functions.forceTerminate
exports.listSessions = functions.listSessions
exports.listProcesses = functions.listProcesses
exports.killProcess = functions.killProcess
exports.blockCommand = functions.blockCommand
exports.unblockCommand = functions.unblockCommand
exports.checkChanges = functions.checkChanges
exports.osNotification = functions.osNotification
exports.insertLines = functions.insertLines
exports.replaceLines = functions.replaceLines
exports.deleteLines = functions.deleteLines
exports.replaceAtLine = functions.replaceAtLine
exports.smartReplace = functions.smartReplace
exports.createNote = functions.createNote
exports.readNote = functions.readNote
exports.searchNotes = functions.searchNotes
exports.threadLog = functions.threadLog
exports.threadRead = functions.threadRead
exports.listApps = functions.listApps
exports.launchApp = functions.launchApp
exports.guiAction = functions.guiAction
exports.screenshot = functions.screenshot
exports.listTools = functions.listTools
exports.reloadTools = functions.reloadTools
exports.getConfig = functions.getConfig
exports.systemInfo = functions.systemInfo
exports.getRecentToolCalls = functions.getRecentToolCalls
exports.utilsDebug = functions.utilsDebug
exports.debugAssist = functions.debugAssist
exports.askModel = functions.askModel
exports.webSearch = functions.webSearch
