/* The reports of leaks at exit. */
#pragma once

/* Prints the table of Intel's leak checker, character for character, since test suites match it. Then the findings. */
void zev_report_leaks(void);

/* A child answers only for what it creates itself. */
void zev_balance_after_fork(void);
