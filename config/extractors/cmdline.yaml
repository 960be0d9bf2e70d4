# yaml-language-server: $schema=../schemas/extractor.json
agent: CmdlineExtract
aliases: [commandline, command_line]
contract: cmdline-extract.md
output_keys: [cmdline_items, commands]
identity:
  forms: [value, command_line, command, cmdline]
  normalise: [defanged, cmd_wrapper]
layout:
  attention:
    section: cmdline_attention_snippets_section
    patterns:
      ['.exe -', '.exe /', '.exe "', '.exe" ', 'cmd /', '%comspec%', 'powershell -', 'pwsh -', commandline, command line,
       bcdedit, bitsadmin, certutil, 'curl -', 'ipconfig /', mshta, msiexec, net group, net localgroup, net use, net view,
       netsh, netstat, nltest, reg add, reg delete, reg query, reg save, regsvr32, rundll32, sc config, sc create,
       sc delete, sc stop, schtasks, systeminfo, taskkill, tasklist, vssadmin, wevtutil, whoami, wmic]
