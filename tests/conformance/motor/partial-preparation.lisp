;; Preparing some features of a movement saves their time later, and prepare-motor does so for nothing.
(clear-all)
(define-model ready
  (sgp :trace-detail high)
  (chunk-type turn at)
  (define-chunks (start isa turn at 0))
  (goal-focus start)
  (install-device '("motor" "keyboard"))
  (prepare-motor punch :hand left :finger index)
  (p known =goal> at 0 ?manual> state free ==> =goal> at 1 +manual> cmd press-key key f)
  (p half =goal> at 1 ?manual> state free ==> =goal> at 2 +manual> cmd prepare style peck-recoil hand right)
  (p whole =goal> at 2 ?manual> state free last-command prepare ==> =goal> at 3 +manual> cmd press-key key u)
  (p again =goal> at 3 ?manual> preparation free ==> =goal> at 4 +manual> cmd execute))

(run 3)
