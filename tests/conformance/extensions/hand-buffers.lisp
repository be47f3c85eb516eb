;; A finger is `up` until it is held, a hand's buffer can relay requests, and a peck closes its key short of the centre.
(clear-all)
(require-extra "extended-motor-actions")
(define-model typist
  (sgp :relay-hand-requests t :peck-strike-distance 0.3 :motor-initiation-time 0.041)
  (p hold ?goal> buffer empty ?manual-left> middle up ==> +goal> +manual-left> cmd hold-key key "e")
  (p lift ?manual-left> middle down - middle up ?manual> state free ==> +manual> cmd release-all-fingers))
(install-device '("motor" "keyboard"))
(run 1)
