/* OpenCL objects that the application has not released. */
#pragma once

/* From now on, an object's site is the application's call, and not the ICD loader's. */
void clcheck_track_objects(void);

void clcheck_report_leaks(void);
