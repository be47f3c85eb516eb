;;; To go with observer.lisp: watches whichever unit matters most, by leeway, confidence and staleness (Butler 6.4.3).
;;;
;;; A unit's leeway is the seconds that it needs to its nearest target, less those that the observer needs to reach it.
;;; Each question is asked only if the one before finds nobody. Where several units answer to one, the nearest wins.

(define-chunks urgent pressing unexpected unexplained stalest)

;; No confident prediction, and about to arrive: the one with the least leeway that can still be reached in time.
(p choose-urgent
   =goal> step choose
   ==>
   =goal> step urgent
   +intent> known nil > leeway 2 < leeway 25 leeway lowest)

(p choose-pressing
   =goal> step urgent
   ?intent> buffer failure
   ==>
   =goal> step pressing
   +intent> known nil > leeway 2 < leeway 60)

;; Heading elsewhere when last watched, but close to a target that it may have turned to since.
(p choose-unexpected
   =goal> step pressing
   ?intent> buffer failure
   ==>
   =goal> step unexpected
   +intent> expected nil > age 20 > leeway 2 < leeway 25)

(p choose-unexplained
   =goal> step unexpected
   ?intent> buffer failure
   ==>
   =goal> step unexplained
   +intent> known nil)

(p choose-stalest
   =goal> step unexplained
   ?intent> buffer failure
   ==>
   =goal> step stalest
   +intent> age highest)

(p find-nobody
   =goal> step stalest
   ?intent> buffer failure
   ==>
   =goal> step choose)
