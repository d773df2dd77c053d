/* Saves the launches that the launcher's settings choose as .sim files. */
#pragma once

#include "device/checker.h"

/* Saves the launch at once, since it may never end. NULL if it is not chosen, or cannot be saved. */
void *clcheck_capture_begin(const struct dev_checked_launch *launch);

/* Adds its results, for the replay to expect. */
void clcheck_capture_end(const struct dev_checked_launch *launch, void *note);
