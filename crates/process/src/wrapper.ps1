# Runs a command and exits with its status. It is joined into one line, so each statement ends with a semicolon or a
# brace, and it has no double quotes. Under Constrained Language mode it may call no .NET method outside a try.
$ProgressPreference = 'SilentlyContinue';
try { [Console]::OutputEncoding = $OutputEncoding = [Text.UTF8Encoding]::new() } catch { $Error.Clear() }
$mcpParts = @(Get-ChildItem Env:MCP_FILES_COMMAND_* | Sort-Object Name);
$mcpCommand = ($mcpParts.Value -join '') + [char]10 + [char]10 + '$global:mcpSucceeded = $?';
$mcpParts | Remove-Item;
$global:mcpSucceeded = $true;
$mcpHasEnded = $false;
. {
    try { Invoke-Expression $mcpCommand; $mcpHasEnded = $true }
    finally {
        if ($env:MCP_FILES_STATE) {
            $mcpState = @((Get-Location -PSProvider FileSystem).ProviderPath) + @(Get-ChildItem Env: | ForEach-Object { $_.Name + '=' + $_.Value }) + '';
            Set-Content -LiteralPath $env:MCP_FILES_STATE -Value ($mcpState -join [char]0) -Encoding UTF8 -NoNewline;
        }
        # A table waits 300 ms for more rows, and exit or throw would drop it. One more object after that prints it.
        if (!$mcpHasEnded) { Start-Sleep -Milliseconds 350; '' }
    }
} | Out-Default;
# Inside a try, an unknown command or an exception ends the whole script.
if (!$mcpHasEnded) { exit 1 }
if ($mcpSucceeded) { exit 0 }
if ($LASTEXITCODE) { exit $LASTEXITCODE }
# With 2>&1, Windows PowerShell takes any line on a program's stderr for a failure.
if ($Error.Count -and $Error[0].FullyQualifiedErrorId -like 'NativeCommandError*') { exit 0 }
exit 1
