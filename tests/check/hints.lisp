;;; ACT-R takes all of this, and none of it does what its author meant.

(clear-all)

(define-model hints
  (chunk-type fact key value)
  (chunk-type task step size colour note)
  (add-dm (one key alpha value 1) (two key beta value 2))
  (goal-focus (step start size 1))

  (p contradictory =goal> step start step waiting ==> -goal>)
  (p no-such-size =goal> > size 5 < size 3 ==> -goal>)
  (p full-and-empty =goal> step start ?goal> buffer empty ==> -goal>)
  (p odd-query =goal> step start ?retrieval> state fre ==> -goal>)
  (p unset-slot =goal> step start colour red ==> =goal> note 1)
  (p only-a-type =goal> step start =imaginal> isa fact ==> -goal>)
  (p misspelt-key =goal> step start ==> =goal> step waiting +retrieval> key alhpa)
  (p no-such-fact =goal> step start ==> =goal> step waiting +retrieval> key alpha value 2)
  (p twice =goal> step waiting =retrieval> value 1 ==> =goal> size 2 =goal> step strat)
  (p misspelt-state =goal> step wating ==> -goal>))
