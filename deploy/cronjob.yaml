apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: correction-monitor
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests:
      storage: 1Gi
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: correction-monitor
spec:
  # Use the config's time zone. Monday's first run sends the report; the others send only what an outage held up.
  schedule: "0 8-23/3 * * *"
  timeZone: Asia/Tokyo
  concurrencyPolicy: Forbid
  startingDeadlineSeconds: 7200
  jobTemplate:
    spec:
      backoffLimit: 0 # The next scheduled run is the retry.
      activeDeadlineSeconds: 7200
      template:
        spec:
          restartPolicy: Never
          automountServiceAccountToken: false
          securityContext:
            runAsNonRoot: true
            fsGroup: 10001
            seccompProfile: { type: RuntimeDefault }
          containers:
            - name: monitor
              image: registry.example.org/correction-monitor:0.3.0
              args: [run]
              envFrom:
                - secretRef: { name: correction-monitor }
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities: { drop: [ALL] }
              volumeMounts:
                # The ledger and the reports lie beside the config, so they land on the claim.
                - { name: data, mountPath: /data }
                - { name: config, mountPath: /data/config.toml, subPath: config.toml, readOnly: true }
                - { name: tmp, mountPath: /tmp }
          volumes:
            - name: data
              persistentVolumeClaim: { claimName: correction-monitor }
            - name: config
              configMap: { name: correction-monitor }
            - name: tmp
              emptyDir: {}
