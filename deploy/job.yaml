# Detects in the claim's images/, a quarter in each pod, and writes results/K.json. Once it is complete:
#   leeway calibrate --labels labels.json --detections results/*.json --out profile.json
apiVersion: batch/v1
kind: Job
metadata:
  name: leeway-detect
spec:
  completionMode: Indexed
  completions: 4
  parallelism: 4
  backoffLimitPerIndex: 1
  template:
    spec:
      restartPolicy: Never
      enableServiceLinks: false
      automountServiceAccountToken: false
      securityContext: { fsGroup: 10001 }
      containers:
        - name: leeway
          image: leeway:0.1.0
          workingDir: /data
          command: [sh, -ec]
          # The 4 is `completions`. A shard gets its name only once it is whole.
          args:
            - |
              mkdir -p results
              leeway detect images --format coco --shard "$JOB_COMPLETION_INDEX/4" > "results/$JOB_COMPLETION_INDEX.part"
              mv "results/$JOB_COMPLETION_INDEX.part" "results/$JOB_COMPLETION_INDEX.json"
          volumeMounts:
            - { name: data, mountPath: /data }
          resources:
            requests: { cpu: "2", memory: 2Gi }
            limits: { cpu: "2", memory: 4Gi }
          securityContext: { runAsNonRoot: true, allowPrivilegeEscalation: false }
      volumes:
        - name: data
          # It must be ReadWriteMany if the pods may land on several nodes.
          persistentVolumeClaim: { claimName: leeway-data }
