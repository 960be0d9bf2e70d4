import { describe, expect, test } from "vitest";
import { itemsOf, valuesOf } from "./items.ts";

const { raw } = String;

/** Each row is a passage, what `strict` finds in it, and what only `broad` adds after that. */
function finds(extractor: string, rows: [name: string, article: string, strict: string[], added?: string[]][]) {
  test.each(rows.map(([name, article, strict, added = []]) => ({ name, article, strict, added })))(
    "$name",
    ({ article, strict, added }) => {
      expect(valuesOf(extractor, "strict", article)).toEqual(strict);
      expect(valuesOf(extractor, "broad", article)).toEqual([...strict, ...added]);
    },
  );
}

describe("cmdline", () => {
  finds("cmdline", [
    [
      "lines of a block",
      "Seen:\nipconfig /all\nsysteminfo\nwmic os where primary=1 get caption\n",
      ["ipconfig /all", "wmic os where primary=1 get caption"],
    ],
    [
      "a flattened block",
      'They ran: whoami /priv net group "Print Admins" /domain sc stop Spooler The host then slept.',
      ["whoami /priv", 'net group "Print Admins" /domain', "sc stop Spooler"],
    ],
    [
      "a list in prose",
      "It used netstat -ano, arp -a and tasklist /v. Nothing else ran.",
      ["netstat -ano", "arp -a", "tasklist /v"],
    ],
    ["a heading after a switch", "They ran net view /all Lateral movement began later.", ["net view /all"]],
    ["backticks", "First `nltest /dclist:corp` ran twice.", ["nltest /dclist:corp"]],
    [
      "cmd wrappers",
      'Logs: cmd.exe /c ping -n 1 srv01 and then cmd.exe "/c net view /all" 192.0.2.4',
      ["ping -n 1 srv01", "net view /all"],
    ],
    ["a pipeline", "It ran tasklist /v | findstr /i spool and quit.", ["tasklist /v | findstr /i spool"]],
    [
      "bare programs and prose",
      "Both whoami and cmd.exe /c hostname ran. PowerShell was blocked by the net filter.",
      [],
    ],
    [
      "cmdlets and advice",
      "It ran Get-Process -Name spoolsv. Admins should run gpresult /r.",
      [],
      ["Get-Process -Name spoolsv", "gpresult /r"],
    ],
  ]);
});

describe("process_lineage", () => {
  finds("process_lineage", [
    [
      "a chain, without hops from cmd.exe",
      "winword.exe → mshta.exe -> cmd.exe -> ping.exe",
      ["winword.exe -> mshta.exe", "mshta.exe -> cmd.exe"],
    ],
    [
      "active and passive verbs",
      raw`Then a.exe spawned C:\Temp\b.exe. Later d.exe was launched by c.exe.`,
      ["a.exe -> b.exe", "c.exe -> d.exe"],
    ],
    [
      "a process record",
      "Image: C:\\Program Files\\b.exe\nUser: x\nParentImage: C:\\Windows\\a.exe",
      ["a.exe -> b.exe"],
    ],
    ["self-pairs and injection", "First a.exe spawned a.exe. Then a.exe injected into b.exe.", []],
    ["a vague verb", "Then a.exe triggered b.exe.", [], ["a.exe -> b.exe"]],
  ]);
});

describe("hunt_queries", () => {
  const kql = 'DeviceProcessEvents\n| where FileName == "The odd one.exe"\n| project Timestamp, DeviceName';
  const flatKql = kql.replaceAll("\n", " ");
  const splunk = "index=edr EventCode=1 | stats count by host";
  const sigma =
    "title: Odd ping\nlogsource:\n  product: windows\ndetection:\n  picked:\n    Image: ping.exe\n  condition: picked\nlevel: low";
  const flatSigma = sigma.replace(/\s+/g, " ");
  finds("hunt_queries", [
    [
      "blocks",
      `Try:\n\`\`\`\n// Odd names\n${kql}\n\`\`\`\n${splunk}\n\n${sigma}\n\nThat is all.`,
      [`// Odd names\n${kql}`, splunk, sigma],
    ],
    [
      "a flattened page",
      `Hunt with ${flatKql} Find odd hosts next: ${flatSigma} More follows here.`,
      [flatKql, flatSigma],
    ],
    ["YARA and titles", 'title: Our report\nrule Odd { strings: $a = "x" condition: $a }', []],
    ["an unknown schema", "Ours | where size > 3", [], ["Ours | where size > 3"]],
  ]);
});

describe("registry_artifacts", () => {
  finds("registry_artifacts", [
    [
      "a key with spaces in prose",
      raw`It wrote HKLM\SOFTWARE\Microsoft\Windows NT\CurrentVersion\Winlogon and left.`,
      [raw`HKLM\SOFTWARE\Microsoft\Windows NT\CurrentVersion\Winlogon`],
    ],
    ["hive aliases", raw`See HKCU\Software\Acme, or HKEY_CURRENT_USER\Software\Acme.`, [raw`HKCU\Software\Acme`]],
    ["no hive", raw`It used Software\Acme\Run.`, []],
    ["advice", raw`Teams should watch HKCU\Software\Acme.`, [], [raw`HKCU\Software\Acme`]],
  ]);

  test("each value that a command sets is an item, and the bare key folds into them", () => {
    const article = raw`reg add "HKCU\Software\My App" /v One /t REG_SZ /d "a b" /f reg add "HKCU\Software\My App" /v Two /d 2 Both sit in "HKCU\Software\My App".`;
    expect(itemsOf("registry_artifacts", "strict", article)).toMatchObject([
      { key: raw`HKCU\Software\My App`, value_name: "One", value_data: "a b", value_type: "REG_SZ" },
      { value_name: "Two", value_data: "2", value_type: null },
    ]);
  });
});

describe("windows_services", () => {
  finds("windows_services", [
    [
      "commands and prose",
      'They ran net stop "Print Spooler" and made a service named AcmeSync. Then sc delete acmesync.',
      ["Print Spooler", "AcmeSync"],
    ],
    ["generic talk", "A service called by the loader gave persistence through CreateServiceW.", []],
    ["a key", raw`See HKLM\SYSTEM\CurrentControlSet\Services\AcmeSync\Start.`, [], ["AcmeSync"]],
  ]);

  test("details come from the same command or record", () => {
    const article =
      'sc create One binPath= "C:\\a b.exe" start= auto\nService Name: Two\nService File Name: C:\\two.exe';
    expect(itemsOf("windows_services", "strict", article)).toMatchObject([
      { service_name: "One", binary_path: "C:\\a b.exe", start_type: "auto", operation_type: "created" },
      { service_name: "Two", binary_path: "C:\\two.exe", source_type: "event_log" },
    ]);
  });
});

describe("scheduled_tasks", () => {
  finds("scheduled_tasks", [
    ["aliases merge", raw`A task named "Sync" appeared as C:\Windows\System32\Tasks\Acme\Sync.`, ["Sync"]],
    ["a record", "Task Name: \\Acme\\Daily Sync\nUser: x", ["Daily Sync"]],
    ["an unnamed task", "A scheduled task ran the payload.", []],
    ["a passing name", 'They removed the "Nightly" task.', [], ["Nightly"]],
  ]);

  test("details come from the command", () => {
    const article = raw`schtasks /create /sc daily /tn "\Acme\Daily Sync" /tr calc.exe /ru SYSTEM`;
    expect(itemsOf("scheduled_tasks", "strict", article)).toMatchObject([
      {
        task_name: "Daily Sync",
        task_path: raw`\Acme\Daily Sync`,
        trigger: "daily",
        principal: "SYSTEM",
        operation_type: "created",
      },
    ]);
  });
});

describe("network_indicators", () => {
  finds("network_indicators", [
    [
      "defanging is kept",
      "See hxxps://cdn.example[.]com/a.php?x=1, 203.0.113[.]9:443 and bad[.]example.",
      ["hxxps://cdn.example[.]com/a.php?x=1", "203.0.113[.]9", "bad[.]example"],
    ],
    ["one item for both spellings", "The C2 was 203.0.113.9, listed as 203.0.113[.]9.", ["203.0.113.9"]],
    ["a user agent", "User-Agent: Acme/1.0 (Windows) was sent.", ["Acme/1.0 (Windows)"]],
    ["look-alikes", "The payload a.exe, build 4.18.999.1, reached 10.0.0.5 and learn.microsoft.com.", []],
    ["no tie to the attack", "Our blog is at blog.example.org.", [], ["blog.example.org"]],
  ]);
});
