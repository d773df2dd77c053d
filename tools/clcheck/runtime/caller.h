/* Where the application made the OpenCL call that is running. */
#pragma once

struct clcheck_call {
    const void *site;  /* The return address in the application; NULL on one of clrt's own threads. */
    const void *entry; /* An address in the function that it called. */
};

struct clcheck_call clcheck_current_call(void);

/* Such as "clCreateBuffer". The result is from malloc. */
char *clcheck_call_name(struct clcheck_call call);
