# Performs one request, which arrives on stdin as JSON in base64.
$ErrorActionPreference = 'Stop'
$ProgressPreference = 'SilentlyContinue'
trap { [Console]::Error.Write($_.Exception.Message); exit 1 }
$step = [Text.Encoding]::UTF8.GetString([Convert]::FromBase64String([Console]::In.ReadToEnd())) | ConvertFrom-Json
function Answer([byte[]] $bytes) { [Console]::Out.Write([Convert]::ToBase64String($bytes)) }

$user = Add-Type -PassThru -Name User -MemberDefinition @'
[DllImport("user32.dll")] public static extern bool SetProcessDPIAware();
[DllImport("user32.dll")] public static extern bool SetCursorPos(int x, int y);
[DllImport("user32.dll")] public static extern void mouse_event(int flags, int x, int y, int data, int extra);
[DllImport("user32.dll")] public static extern void keybd_event(byte key, byte scan, int flags, int extra);
'@
[void] $user::SetProcessDPIAware()
Add-Type -AssemblyName System.Windows.Forms, System.Drawing, Microsoft.VisualBasic

$keys = @{
  ctrl = 17; alt = 18; shift = 16; super = 91; Super_L = 91; Return = 13; Tab = 9; Escape = 27; space = 32
  BackSpace = 8; Delete = 46; Insert = 45; Home = 36; End = 35; Page_Up = 33; Page_Down = 34; Left = 37; Up = 38
  Right = 39; Down = 40; plus = 107; minus = 189; equal = 187; comma = 188; period = 190; slash = 191
  backslash = 220; semicolon = 186; apostrophe = 222; grave = 192; bracketleft = 219; bracketright = 221
}
1..12 | ForEach-Object { $keys["F$_"] = 111 + $_ }

switch ($step.action) {
  # SendKeys takes these characters for commands, unless they are in braces.
  'type' { [Windows.Forms.SendKeys]::SendWait(($step.text -replace '[+^%~(){}\[\]]', '{$0}' -replace "`n", '{ENTER}')) }
  'key' {
    $codes = @(@($step.modifiers) + $step.key | ForEach-Object { if ($keys[$_]) { $keys[$_] } else { [int][char] $_.ToUpperInvariant() } })
    $extended = { if ($_ -in 33..46 -or $_ -eq 91) { 1 } else { 0 } }
    $codes | ForEach-Object { $user::keybd_event($_, 0, (& $extended), 0) }
    [array]::Reverse($codes)
    $codes | ForEach-Object { $user::keybd_event($_, 0, 2 + (& $extended), 0) }
  }
  'move' { [void] $user::SetCursorPos($step.x, $step.y) }
  'click' {
    $down = @{ left = 2; right = 8; middle = 32 }[$step.button]
    1..$step.count | ForEach-Object { $user::mouse_event($down, 0, 0, 0, 0); $user::mouse_event($down * 2, 0, 0, 0, 0) }
  }
  'scroll' { $user::mouse_event(0x800, 0, 0, -120 * $step.steps, 0) }
  'focus' {
    $found = @(Get-Process | Where-Object { $_.MainWindowTitle -and "$($_.MainWindowTitle) $($_.Name)".ToLower().Contains($step.window.ToLower()) })
    if (!$found) { throw "No window's title or app holds '$($step.window)'." }
    [Microsoft.VisualBasic.Interaction]::AppActivate($found[0].Id)
  }
  'screenshot' {
    $size = [Windows.Forms.Screen]::PrimaryScreen.Bounds.Size
    $picture = [Drawing.Bitmap]::new($size.Width, $size.Height)
    [Drawing.Graphics]::FromImage($picture).CopyFromScreen(0, 0, 0, 0, $size)
    $png = [IO.MemoryStream]::new()
    $picture.Save($png, [Drawing.Imaging.ImageFormat]::Png)
    Answer $png.ToArray()
  }
  'apps' { Answer ([Text.Encoding]::UTF8.GetBytes((ConvertTo-Json @(Get-StartApps)))) }
}
