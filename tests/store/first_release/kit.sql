BEGIN TRANSACTION;
CREATE TABLE gather_coverage (
	id INTEGER NOT NULL, 
	ticker VARCHAR(32) NOT NULL, 
	source VARCHAR(64) NOT NULL, 
	report JSON NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "gather_coverage" VALUES(1,'ACME','notes','{"source": "notes", "state": "landed", "reason": null, "files": 1, "added": 1, "replaced": 0, "failed": 0, "kept_out": 0, "problems": [], "last_filed": null, "gathered_at": "2027-01-04T14:44:23Z"}');
CREATE TABLE gather_fetched (
	id INTEGER NOT NULL, 
	ticker VARCHAR(32) NOT NULL, 
	"key" VARCHAR(64) NOT NULL, 
	stamp TEXT NOT NULL, 
	file JSON NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "gather_fetched" VALUES(1,'ACME','94921d54c697763ce16b2b06ddc63dd05ea91eb4a84f3178e657b0dcfb9e15bb','38 1799073862182872100 1799073862182872100 2147090','{"path": "call.txt", "size": 38, "sha256": "13742668fcfd0b5531150fc1f4bf72c501c6663cf579e5a759e1b535f0a93a63", "source_url": "folder://notes/call.txt"}');
CREATE TABLE gather_runs (
	id INTEGER NOT NULL, 
	call_id VARCHAR(64) NOT NULL, 
	ticker VARCHAR(32) NOT NULL, 
	state VARCHAR(16) NOT NULL, 
	heartbeat DOUBLE NOT NULL, 
	record JSON NOT NULL, 
	PRIMARY KEY (id), 
	UNIQUE (call_id)
);
INSERT INTO "gather_runs" VALUES(1,'run-a9464ce982e74d4c','ACME','succeeded',1.79907386323816251751e+09,'{"call_id": "run-a9464ce982e74d4c", "ticker": "ACME", "state": "succeeded", "reason": null, "source": "notes", "force": false, "started_at": "2027-01-04T14:44:23Z", "finished_at": "2027-01-04T14:44:23Z", "done": 1, "total": 1, "previous_version": null, "version": "4b90b57610f0ce4b", "sources": [{"source": "notes", "state": "landed", "reason": null, "files": 1, "added": 1, "replaced": 0, "failed": 0, "kept_out": 0, "problems": [], "last_filed": null, "gathered_at": "2027-01-04T14:44:23Z"}]}');
CREATE TABLE jev_calls (
	id INTEGER NOT NULL, 
	call_id VARCHAR(32) NOT NULL, 
	time VARCHAR(20) NOT NULL, 
	kind TEXT NOT NULL, 
	caller TEXT, 
	artifact_sha256 VARCHAR(64) NOT NULL, 
	status VARCHAR(32) NOT NULL, 
	model TEXT, 
	request_id TEXT, 
	input_tokens BIGINT, 
	output_tokens BIGINT, 
	PRIMARY KEY (id), 
	UNIQUE (call_id)
);
INSERT INTO "jev_calls" VALUES(1,'f8b74ff947734140bec1d92a5657053c','2027-01-04T14:44:27Z','jev-thesis','kit','ddac1e3a4fd4c018d3b0fb962f226adaf3cf4a482f9d38cb5f57b08ba2e847fc','passed','jev-test',NULL,900,9);
CREATE TABLE kit_schema (
	component VARCHAR(64) NOT NULL, 
	version INTEGER NOT NULL, 
	PRIMARY KEY (component)
);
INSERT INTO "kit_schema" VALUES('gather',1);
INSERT INTO "kit_schema" VALUES('tasks',1);
INSERT INTO "kit_schema" VALUES('jev',1);
CREATE TABLE task_agents (
	"key" TEXT NOT NULL, 
	name TEXT NOT NULL, 
	last_seen DOUBLE NOT NULL, 
	last_listened DOUBLE, 
	session TEXT, 
	PRIMARY KEY ("key")
);
INSERT INTO "task_agents" VALUES('kit','kit',1.79907386584158229822e+09,NULL,NULL);
INSERT INTO "task_agents" VALUES('bob','bob',1.79907386584749269487e+09,1.79907386584749269487e+09,NULL);
CREATE TABLE tasks (
	number INTEGER NOT NULL, 
	id TEXT NOT NULL, 
	status TEXT NOT NULL, 
	task_type TEXT NOT NULL, 
	queue TEXT, 
	due DOUBLE, 
	fingerprint TEXT, 
	barred TEXT NOT NULL, 
	people TEXT NOT NULL, 
	record TEXT NOT NULL, 
	PRIMARY KEY (number), 
	UNIQUE (id)
);
INSERT INTO "tasks" VALUES(1,'task_8522564192a9','completed','handoff',NULL,NULL,NULL,'
kit	78bd0b2b58f04de8
','
kit

bob
','{"id":"task_8522564192a9","task_type":"handoff","description":"Check the supplier.","from_agent":"kit","from_session":"78bd0b2b58f04de8","status":"completed","result":"[a single supplier](evidence://ACME/e50201a0364dc395/call.txt?sha256=13742668fcfd0b5531150fc1f4bf72c5#bytes=19-36)","evidence":{"ACME":"e50201a0364dc395"},"attempt":1,"parts":[{"agent":"bob","session":"78bd0b2b58f04de8","chosen":true,"status":"completed","result":"[a single supplier](evidence://ACME/e50201a0364dc395/call.txt?sha256=13742668fcfd0b5531150fc1f4bf72c5#bytes=19-36)","attempt":1,"claimed_at":1799073865.8510509,"lease_seconds":300.0,"lease_expires":1799074165.855484}],"created_at":"2027-01-04T14:44:25.842+00:00","updated_at":"2027-01-04T14:44:25.855+00:00","history":[{"at":"2027-01-04T14:44:25.842+00:00","event":"created","agent":"kit"},{"at":"2027-01-04T14:44:25.851+00:00","event":"claimed","agent":"bob"},{"at":"2027-01-04T14:44:25.855+00:00","event":"completed","agent":"bob"}]}');
CREATE INDEX ix_gather_runs_state ON gather_runs (state);
CREATE INDEX ix_gather_runs_heartbeat ON gather_runs (heartbeat);
CREATE INDEX ix_gather_runs_ticker ON gather_runs (ticker);
CREATE INDEX ix_gather_coverage_ticker ON gather_coverage (ticker);
CREATE INDEX gather_fetched_key ON gather_fetched (ticker, "key");
CREATE INDEX tasks_by_due ON tasks (due) WHERE due IS NOT NULL;
CREATE UNIQUE INDEX tasks_by_fingerprint ON tasks (fingerprint) WHERE fingerprint IS NOT NULL;
CREATE INDEX tasks_by_status ON tasks (status, number);
CREATE INDEX tasks_by_queue ON tasks (queue, number) WHERE queue IS NOT NULL;
COMMIT;
