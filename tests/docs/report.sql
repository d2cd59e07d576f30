-- The report.sqlite of docs/importing.md: the columns of an Nsight Systems export that Clew needs for one kernel.
CREATE TABLE StringIds(id, value);
INSERT INTO StringIds VALUES (1, 'cudaLaunchKernel_v7000'), (2, 'scale');
CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME(start, end, globalTid, correlationId, nameId, returnValue);
INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES (10, 11, 0, 1, 1, 0);
CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL(start, end, globalPid, correlationId, deviceId, contextId, streamId, demangledName);
INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL VALUES (12, 13, 0, 1, 0, 1, 7, 2);
