# The extraction eval set: which reports each extractor is run on, and how many items each should yield.
# The reports are fictional and the labels are model-labelled.
# Report text and expected items are in eval_articles_data/<key>/; see the README there.
subagents:
  cmdline:
    - url: https://reports.example.org/2026/freight-invoice-loader
      expected_count: 9
    - url: https://reports.example.org/2026/water-utility-web-shell
      expected_count: 12
    - url: https://reports.example.org/2026/ceramics-ransomware
      expected_count: 24
    - url: https://reports.example.org/2026/fake-verification-scraped
      expected_count: 5
    - url: https://reports.example.org/2026/linux-build-runner-miner
      expected_count: 0
    - url: https://reports.example.org/2026/clinic-soc-timeline
      expected_count: 9
    - url: https://reports.example.org/2026/backdoor-analysis
      expected_count: 7
    - url: https://reports.example.org/2026/remote-tool-hunt
      expected_count: 4
    - url: https://reports.example.org/2026/library-advisory
      expected_count: 0
    - url: https://reports.example.org/2026/usb-worm-forensics
      expected_count: 4
  process_lineage:
    - url: https://reports.example.org/2026/freight-invoice-loader
      expected_count: 3
    - url: https://reports.example.org/2026/water-utility-web-shell
      expected_count: 4
    - url: https://reports.example.org/2026/college-mailbox-phishing
      expected_count: 0
    - url: https://reports.example.org/2026/ceramics-ransomware
      expected_count: 10
    - url: https://reports.example.org/2026/fake-verification-scraped
      expected_count: 3
    - url: https://reports.example.org/2026/clinic-soc-timeline
      expected_count: 5
    - url: https://reports.example.org/2026/backdoor-analysis
      expected_count: 3
    - url: https://reports.example.org/2026/remote-tool-hunt
      expected_count: 2
    - url: https://reports.example.org/2026/library-advisory
      expected_count: 0
    - url: https://reports.example.org/2026/usb-worm-forensics
      expected_count: 4
  hunt_queries:
    - url: https://reports.example.org/2026/freight-invoice-loader
      expected_count: 0
    - url: https://reports.example.org/2026/water-utility-web-shell
      expected_count: 2
    - url: https://reports.example.org/2026/college-mailbox-phishing
      expected_count: 3
    - url: https://reports.example.org/2026/ceramics-ransomware
      expected_count: 4
    - url: https://reports.example.org/2026/fake-verification-scraped
      expected_count: 2
    - url: https://reports.example.org/2026/linux-build-runner-miner
      expected_count: 0
    - url: https://reports.example.org/2026/clinic-soc-timeline
      expected_count: 2
    - url: https://reports.example.org/2026/backdoor-analysis
      expected_count: 2
    - url: https://reports.example.org/2026/remote-tool-hunt
      expected_count: 8
    - url: https://reports.example.org/2026/library-advisory
      expected_count: 0
  registry_artifacts:
    - url: https://reports.example.org/2026/freight-invoice-loader
      expected_count: 2
    - url: https://reports.example.org/2026/water-utility-web-shell
      expected_count: 2
    - url: https://reports.example.org/2026/college-mailbox-phishing
      expected_count: 0
    - url: https://reports.example.org/2026/ceramics-ransomware
      expected_count: 6
    - url: https://reports.example.org/2026/fake-verification-scraped
      expected_count: 2
    - url: https://reports.example.org/2026/clinic-soc-timeline
      expected_count: 2
    - url: https://reports.example.org/2026/backdoor-analysis
      expected_count: 5
    - url: https://reports.example.org/2026/remote-tool-hunt
      expected_count: 1
    - url: https://reports.example.org/2026/library-advisory
      expected_count: 0
    - url: https://reports.example.org/2026/usb-worm-forensics
      expected_count: 3
  windows_services:
    - url: https://reports.example.org/2026/freight-invoice-loader
      expected_count: 0
    - url: https://reports.example.org/2026/water-utility-web-shell
      expected_count: 2
    - url: https://reports.example.org/2026/ceramics-ransomware
      expected_count: 6
    - url: https://reports.example.org/2026/fake-verification-scraped
      expected_count: 0
    - url: https://reports.example.org/2026/clinic-soc-timeline
      expected_count: 2
    - url: https://reports.example.org/2026/backdoor-analysis
      expected_count: 1
    - url: https://reports.example.org/2026/remote-tool-hunt
      expected_count: 2
    - url: https://reports.example.org/2026/library-advisory
      expected_count: 0
    - url: https://reports.example.org/2026/usb-worm-forensics
      expected_count: 2
  scheduled_tasks:
    - url: https://reports.example.org/2026/freight-invoice-loader
      expected_count: 1
    - url: https://reports.example.org/2026/water-utility-web-shell
      expected_count: 0
    - url: https://reports.example.org/2026/ceramics-ransomware
      expected_count: 3
    - url: https://reports.example.org/2026/fake-verification-scraped
      expected_count: 1
    - url: https://reports.example.org/2026/linux-build-runner-miner
      expected_count: 0
    - url: https://reports.example.org/2026/clinic-soc-timeline
      expected_count: 2
    - url: https://reports.example.org/2026/backdoor-analysis
      expected_count: 2
    - url: https://reports.example.org/2026/remote-tool-hunt
      expected_count: 1
    - url: https://reports.example.org/2026/library-advisory
      expected_count: 0
    - url: https://reports.example.org/2026/usb-worm-forensics
      expected_count: 1
  network_indicators:
    - url: https://reports.example.org/2026/freight-invoice-loader
      expected_count: 5
    - url: https://reports.example.org/2026/water-utility-web-shell
      expected_count: 8
    - url: https://reports.example.org/2026/college-mailbox-phishing
      expected_count: 7
    - url: https://reports.example.org/2026/ceramics-ransomware
      expected_count: 14
    - url: https://reports.example.org/2026/fake-verification-scraped
      expected_count: 8
    - url: https://reports.example.org/2026/linux-build-runner-miner
      expected_count: 7
    - url: https://reports.example.org/2026/clinic-soc-timeline
      expected_count: 7
    - url: https://reports.example.org/2026/backdoor-analysis
      expected_count: 7
    - url: https://reports.example.org/2026/remote-tool-hunt
      expected_count: 4
    - url: https://reports.example.org/2026/library-advisory
      expected_count: 0
    - url: https://reports.example.org/2026/usb-worm-forensics
      expected_count: 0
