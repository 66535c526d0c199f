-- The demo's history table.
CREATE TABLE examination_record_history (
    record_id bigint NOT NULL,
    version integer NOT NULL,
    recorded_at timestamptz NOT NULL,
    author text NOT NULL,
    next_appointment_line text,
    fired_rule text,
    release text,
    clinic text,
    transcript text,
    subjective text,
    objective text,
    assessment text,
    plan text,
    medications text,
    diagnosis text,
    PRIMARY KEY (record_id, version)
)
