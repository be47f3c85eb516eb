;; A task moves one key of the standard keyboard.
(specify-key *act-r-virtual-keyboard* 6 6 "space")
(define-model typist
  (sgp :v t :trace-detail high)
  (install-device '("motor" "keyboard"))
  (p point ?goal> buffer empty ==> +goal> name free +manual> cmd point-hand-at-key hand right to-key "space")
  (p type =goal> name free ==> =goal> name busy +manual> cmd press-key key "space"))
(run 2)
